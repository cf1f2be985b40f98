"""How hard is it to translate between these languages, and what explains it?"""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_CHECKOUT = _PACKAGE.parents[1]

# The folder of the Snakefile: the checkout, or the copy that a wheel carries.
WORKFLOW = _CHECKOUT if _PACKAGE.parent.name == "workflow_scripts" else _PACKAGE / "shipped"


class UserError(Exception):
    """Something that the user can mend. It is shown as one message, with no traceback."""
