"""A plan in plain sentences."""

from dpwidth.present import words
from dpwidth.releases import Plan

# For the calls that claim a length, what it is compared with.
_BEST = {
    "slab": "as wide as the thinnest slab",
    "width": "as wide as the thinnest slab",
    "diameter": "the diameter of the set",
}


def plan_sentences(plan: Plan) -> list[str]:
    """What the release would promise, and whether there are enough people for it."""
    subject = f"At epsilon = {plan.epsilon:.15g}"
    if plan.adjacency == "add-remove":
        subject += ", for adding or removing a person,"
    if plan.groups is not None:
        subject = f"{subject.rstrip(',')}, in each of {plan.groups:,} groups,"
    lines = []
    if promises := _promises(plan):
        chance = f"except with probability {plan.beta:.15g}"
        lines += [
            f"{subject} {plan.kind} would promise, {chance}:",
            *(f"  - {p}" for p in promises),
        ]
    subject = "It" if lines else f"{subject} {plan.kind}"
    where = " in a district" * (plan.kind == "choropleth")
    lines.append(
        f"{subject} is useful from about {plan.people_needed:,} {_things(plan)}{where} up."
    )
    return [*lines, *_counting(plan), *_verdict(plan), "No data were read and nothing was spent."]


def _things(plan: Plan) -> str:
    return "rows" if plan.counting == "rows" else "people"


def _counting(plan: Plan) -> list[str]:
    """What those numbers count, if people have several rows."""
    grouped = (plan.groups or 1) > 1
    if plan.kind not in ("heatmap", "choropleth"):
        return ["With ids, those are the people assigned to it: each is in one group."] * grouped
    if plan.counting == "people" and not grouped:
        return []
    what = "rows" if plan.counting == "rows" else "groups"
    if plan.cap is not None:
        return [f"That is with ids, and at most {plan.cap:,} {what} per person."]
    return [
        f"That is without ids. With them, multiply it by the cap on a person's {what}, which is "
        "chosen privately unless you give --cap."
    ]


def _promises(plan: Plan) -> list[str]:
    lines = []
    if plan.coverage is not None:
        least = "a little less (--people N says how much)"
        if plan.min_coverage is not None:
            least = f"about {words.percent(plan.min_coverage, down=True)} at least"
        lines.append(f"asked for {words.percent(plan.coverage)} of the people, it holds {least};")
    if plan.certain:
        lines.append(f"at most {plan.max_outside:,} people are outside, however many there are;")
        if plan.likely_outside != plan.max_outside:
            lines.append(f"on most data a certificate makes that about {plan.likely_outside:,};")
    elif plan.max_outside is not None:
        lines.append(f"on most data, at most about {plan.max_outside:,} people are outside;")
    if plan.resolution is not None and plan.coverage is None:
        if plan.kind in _BEST:
            lines.append(words.near_best(plan, plan.resolution, _BEST[plan.kind]))
        else:
            error = words.at_most(plan.resolution)
            lines.append(f"lengths are resolved to {error}{words.length_unit(plan)}.")
    return [*lines[:-1], *(f"{line[:-1]}." for line in lines[-1:])]


def _verdict(plan: Plan) -> list[str]:
    if plan.people is None:
        return []
    start = f"{plan.people:,} {_things(plan)} are {'enough' if plan.enough else 'too few'}"
    if plan.epsilon_needed is None:
        return [f"{start}, at any epsilon."]
    if plan.enough:
        return [f"{start}, and would be down to epsilon = {plan.epsilon_needed:g}."]
    return [f"{start}; they would be enough at epsilon = {plan.epsilon_needed:g} (weaker privacy)."]
