"""Compare the machine code and the messages of two runs of the tests, each made with `--record DIR`.

Code that a process makes once, such as a shared routine, falls to whichever test needs it first. So a record counts as
new only if no test of the first run had it, and as gone only if no test of the second run has it. The second run may
be of fewer tests, and then only what is new is listed.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path


def read(folder):
    """Return the first record of each kind and text."""
    records = {}
    for path in sorted(folder.glob("*.jsonl")):
        for line in path.read_text(encoding="utf-8").splitlines():
            record = json.loads(line)
            records.setdefault((record["kind"], record["text"]), record)
    return records


def is_complete(before, after):
    """Return whether the second run had every test of the first."""
    return all(key in after for key in before if key[0] == "test")


def differences(before, after):
    """Return a sign and a record for each that only one run has."""
    found = [("+", record) for key, record in after.items() if key not in before]
    if is_complete(before, after):
        found += [("-", record) for key, record in before.items() if key not in after]
    return sorted(found, key=lambda pair: (pair[1]["test"], pair[1]["kind"], pair[1].get("about", ""), pair[0]))


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    options = parser.parse_args(arguments)
    before, after = read(options.before), read(options.after)
    for folder, records in ((options.before, before), (options.after, after)):
        if not records:
            parser.error(f"{folder} holds no record; run the tests with --record {folder}")
    found = [(sign, record) for sign, record in differences(before, after) if record["kind"] != "test"]
    for sign, record in found:
        print(f"{sign} {record['test']}: {record['kind']} {record['text']} {record.get('about', '')}".rstrip())
    if not is_complete(before, after):
        print("The second run lacks some tests of the first, so only what is new is listed.")
    counts = Counter(kind for kind, _ in after)
    print(
        f"{len(found)} differences in {counts['code']} pieces of code, {counts['exit']} run-time messages "
        f"and {counts['error']} compile errors"
    )
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
