"""The app that the deployment tests move about."""

from harness.archive import pack


def tenant_entries(fixtures, label, *quirks):
    """/do/label and /label.txt give the label. Quirks: fails, hangs-in-start, hangs-in-stop."""
    entries = fixtures.app("deploy/tenant", fill={"LABEL": label})
    return entries | {"label.txt": label.encode()} | dict.fromkeys(quirks, b"")


def tenant(fixtures, label, *quirks):
    return pack(tenant_entries(fixtures, label, *quirks))


def label_of(host, path):
    """The label of the app at this context path, or the status if it does not answer."""
    response = host.request(f"{path}/do/label")
    return response.text if response.status == 200 else response.status
