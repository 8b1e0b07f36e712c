"""Reads a JSON array of base64 messages, and prints what Python's own parser makes of each."""

import base64
import json
import sys
from email import message_from_bytes, policy


def file_of(part):
    file = {
        "filename": part.get_filename(),
        "type": part.get_content_type(),
        "parameters": dict(part["Content-Type"].params),
        "disposition": part.get_content_disposition(),
    }
    if part.get_content_maintype() == "message":
        return {**file, "message": view_of(part.get_payload(0))}
    if part.get_content_maintype() == "text":
        file["text"] = part.get_content()
    return {**file, "base64": base64.b64encode(part.get_payload(decode=True)).decode()}


def files_in(part):
    if part.get_content_disposition():
        return [file_of(part)]
    return [file for child in part.iter_parts() for file in files_in(child)]


def view_of(message):
    body = message.get_body(("plain",))
    return {
        "headers": {name: str(value) for name, value in message.items()},
        "names": [
            mailbox.display_name
            for name in ("From", "To")
            if name in message
            for mailbox in message[name].addresses
        ],
        "text": body.get_content() if body else None,
        "files": files_in(message),
        "defects": [repr(defect) for part in message.walk() for defect in part.defects],
    }


messages = (message_from_bytes(base64.b64decode(raw), policy=policy.default) for raw in json.load(sys.stdin))
json.dump([view_of(message) for message in messages], sys.stdout)
