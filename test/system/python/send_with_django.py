"""Sends with Django's SMTP backend, over one connection. Arguments: port, API key, recipient."""

import sys

from django.conf import settings
from django.core import mail

port, key, recipient = sys.argv[1:]
settings.configure(
    EMAIL_HOST="127.0.0.1",
    EMAIL_PORT=int(port),
    EMAIL_HOST_USER="resend",
    EMAIL_HOST_PASSWORD=key,
    EMAIL_TIMEOUT=30,
)
# Django would otherwise look up this machine's name in DNS.
mail.DNS_NAME._fqdn = "app.example.test"

order = mail.EmailMultiAlternatives(
    "Grüße aus Köln",
    "Schöne Grüße",
    "Zoë Müller <shop@example.test>",
    [f"Åsa <{recipient}>"],
    headers={"X-Metadata": '{"order": 1234}'},
)
order.attach_alternative("<p>Schöne Grüße</p>", "text/html")
order.attach("Übersicht.csv", "name\nZoë\n", "text/csv")
plain = mail.EmailMessage("Second", "Hello", "shop@example.test", [f"second.{recipient}"])

print(mail.get_connection().send_messages([order, plain]))
