"""Seeded damage to a text: words lost, doubled, swapped, or replaced by others and by what no fixture has."""

import re

_ODD = [
    *("", "\n", "\r", "\r\n", "\t", "\0", "\f", "\x85", "\u2028", "\xa0", "\ufeff", "\ud800", "\\", '"', "'", "#"),
    *("é", "ǆ", "ﬁ", "²", "٣", "１", "名", "“", "−1"),  # noqa: RUF001
    *("9" * 30, "9" * 5000, "0x" + "f" * 5000, "1e999", "-1e999", "1.2.3", "1e", "1j", "007", "+1", "--1", "-0", "1_0"),
    *("(" * 300, "[" * 300, "-" * 3000, "None", "if", "class", "_", "v", "m", "inf", "nan", "true", "..."),
]


def damaged(rng, text, vocabulary):
    words = re.findall(r"\w+|\s+|.", text)
    for _ in range(rng.choice((1, 1, 1, 2, 3))):
        here, there = rng.randrange(len(words)), rng.randrange(len(words))
        roll = rng.random()
        if roll < 0.45:  # a word for a word is the likeliest to get past the parser
            here = rng.choice([n for n, word in enumerate(words) if word[:1].isalnum()] or [here])
            words[here] = rng.choice(vocabulary if roll < 0.3 else words)
        elif roll < 0.7:
            words[here] = rng.choice(_ODD) + words[here] * rng.randint(0, 1)
        elif roll < 0.8:
            words[here], words[there] = words[there], words[here]
        elif roll < 0.9:
            words[here:here] = words[there : there + rng.randint(1, 12)]
        else:
            words[here : here + rng.randint(1, 12)] = [""]
    return "".join(words)
