"""Hold a model's answer to its own notes. A small one often contradicts them in its last lines."""

import re

from kibitz.core.advice.cues import called_for
from kibitz.core.advice.linking import LooseLinker
from kibitz.core.advice.stages import Plan, Rule, group, names_of, split, steps_of

_NOT_TO_DO = re.compile(r"\b(?:forbidden|harmless|background)\b")


def reconciled(plan: Plan, notes: str, task: str, link: LooseLinker) -> Plan:
    """The plan without what the notes speak against. Anything else is the model's to say."""
    to_do, others = set[str](), set[str]()
    for quote, arrow, meaning in (line.partition("->") for line in notes.splitlines()):
        if arrow:
            for at, part in enumerate(_NOT_TO_DO.split(meaning)):
                (others if at else to_do).update(_names_in(quote + part if at else part, link))
    others -= to_do
    # "Go back to the office" is not for ever.
    if plan.forever and to_do and "forever" not in notes and "forever" not in called_for(task):
        plan = plan._replace(forever=False)
    steps = [each for each in steps_of(plan.goal) if not others.issuperset(names_of(each))]
    if not steps:
        return plan
    goal = group("then", steps)
    wanted = to_do.intersection(names_of(goal))

    def bans_a_step(rule: Rule) -> bool:
        is_plain = rule == Rule(rule.ruin) and split(rule.ruin)[0] is None
        return is_plain and wanted.issuperset(names_of(rule.ruin))

    return Plan(goal, tuple(rule for rule in plan.avoid if not bans_a_step(rule)), plan.forever)


def _names_in(text: str, link: LooseLinker) -> set[str]:
    return {name for word in set(re.findall(r"\w+", text)) for name in link.candidates([word])}
