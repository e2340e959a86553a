import subprocess
import sys
from pathlib import Path

import pytest
from frontend.oracle import needs_numpy_2


@needs_numpy_2
@pytest.mark.skipif(sys.version_info >= (3, 12), reason="`math` and `random` have more functions than the page")
def test_the_page_of_functions_is_current():
    page = subprocess.check_output([sys.executable, "-m", "hussar", "functions"], text=True, timeout=60)
    kept = (Path(__file__).parents[2] / "docs" / "functions.md").read_text()
    assert page == kept, "Run: python -m hussar functions > docs/functions.md"
