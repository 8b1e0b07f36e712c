"""Sends one message twice with smtplib, as a retry would. Arguments: port, API key, recipient."""

import smtplib
import sys
from email.message import EmailMessage
from email.utils import formataddr

port, key, recipient = sys.argv[1:]


def order():
    original = EmailMessage()
    original["Subject"] = "Réclamation"
    original.set_content("Où est mon colis ?")

    message = EmailMessage()
    message["From"] = formataddr(("Zoë Müller", "shop@example.test"))
    message["To"] = formataddr(("Lee, Ann", recipient))
    message["Bcc"] = f"archive.{recipient}"
    message["Subject"] = "Grüße"
    message["Resend-Idempotency-Key"] = f"order-{recipient}"
    message.set_content("Schöne Grüße\n.\nEnde")
    message.add_attachment(bytes(range(256)), "application", "pdf", filename="Rechnung März.pdf")
    message.add_attachment(original)
    return message


for _ in range(2):
    with smtplib.SMTP("127.0.0.1", int(port), local_hostname="app.example.test", timeout=30) as smtp:
        smtp.login("resend", key)
        smtp.send_message(order())
