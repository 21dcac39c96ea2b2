"""How many lasting decisions are captured or asked about, and how many real prompts are.

python -m benchmarks.decisions_asked [FOLDER_OF_TRANSCRIPTS]
"""

import sys
from pathlib import Path

from benchmarks.hints import typed_in
from repobrain.memory.capture import prose, rules, signs

CASES = Path(__file__).with_name("rule_cases") / "decisions.txt"


def report(name, prompts):
    texts = [prose.typed(prompt) for prompt in prompts]
    captured = [text for text in texts if any(rules.extract(text))]
    asked = [text for text in texts if text not in captured and signs.may_hold_decision(text)]
    print(f"Of {len(texts)} {name}, {len(captured)} are captured and {len(asked)} asked about.")


if __name__ == "__main__":
    report("decisions", CASES.read_text().splitlines()[1:])
    for folder in sys.argv[1:]:
        report("real prompts", typed_in(folder))
