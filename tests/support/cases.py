"""A test case as a file: a program, in IR or in Python, with a `# run:` comment for each call."""

import math
import re

from support.execute import ADDRESSES
from support.execute_programs import Literal
from support.execute_python import Scalar, View

_NAMES = {**ADDRESSES, "View": View, "Scalar": Scalar, "Literal": Literal, "inf": math.inf, "nan": math.nan}


def calls_of(text):
    return [eval(f"[{line}]", dict(_NAMES)) for line in re.findall(r"^# run:(.*)", text, re.M)]


def case_text(program, calls, remark):
    return "\n".join([f"# {remark}", *(f"# run: {', '.join(map(repr, call))}" for call in calls), program])
