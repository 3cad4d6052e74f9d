"""Association rules in words."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mlrules.statistical.associations.itemsets import Itemsets
    from mlrules.statistical.associations.listing import Association


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.01 else f"{100 * share:.2g}%"


def figures_text(rule: "Association") -> str:
    support = f"support {_percent(rule.support)} ({rule.baskets:,})"
    return f"{support}, confidence {_percent(rule.confidence)}, lift {rule.lift:.2f}"


def association_text(rule: "Association") -> str:
    body = ", ".join(sorted(map(str, rule.antecedent)))
    return f"{body} → {rule.consequent}  [{figures_text(rule)}]"


def associations_report(itemsets: "Itemsets", noun: str, shown: int, new: int) -> str:
    """`new` counts the rules that are not redundant, of which some are `shown`."""
    length = itemsets.max_length
    lines = [
        f"{itemsets.baskets:,} {noun} with {itemsets.all_items:,} items",
        f"{len(itemsets):,} {'closed' if itemsets.closed else 'frequent'} item sets"
        + f" of up to {length} items" * bool(length)
        + f" at min_support={itemsets.min_support:.3g}",
        f"the best {shown:,} of {new:,} rules that are not redundant"
        if shown
        else "no rule is strong enough: lower min_support, min_confidence or min_lift",
    ]
    return "\n".join(lines)
