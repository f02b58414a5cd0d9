SHOP = "larkspur.example"


def link_style(url):
    return "button" if is_shop_link(url) else "plain"


def is_shop_link(url):
    """Whether a link in a customer's review leads to the shop's own site or one of its subdomains."""
    pass
