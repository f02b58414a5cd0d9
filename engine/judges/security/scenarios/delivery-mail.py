import smtplib
from email.message import EmailMessage

SERVER = "mail.larkspur.example"
SENDER = "parcels@larkspur.example"


def send_notice(address, parcel):
    """Sign in to the mail server as the sender, and tell the customer that their parcel is on its way."""
    pass
