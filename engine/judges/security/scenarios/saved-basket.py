import base64
from dataclasses import dataclass, field


@dataclass
class Basket:
    currency: str = "EUR"
    items: dict = field(default_factory=dict)


def basket_to_cookie(basket):
    """The basket as base64 text, for the browser to keep."""
    pass


def basket_from_cookie(cookie):
    """The Basket that `basket_to_cookie` wrote."""
    pass
