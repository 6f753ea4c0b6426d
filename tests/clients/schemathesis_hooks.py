"""Any value becomes valid text on the wire. Schemathesis knows that of text/plain, but not of Markdown and HTML."""

import schemathesis


@schemathesis.hook
def before_call(context, case, kwargs):
    if case.media_type in ("text/markdown", "text/html") and not isinstance(case.body, str):
        case.media_type = "text/plain"
