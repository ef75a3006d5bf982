"""A small text data set: messages to a shop's help desk. All are generated from templates; no person wrote one."""

import numpy as np
import pandas as pd

_MESSAGES = 600
# Real messages stray: this share also mentions a second topic, which keeps the task from being trivial.
_ASIDE_SHARE = 0.3

_TOPICS = {
    "billing": (
        ["invoice", "refund", "payment", "card charge", "receipt", "monthly fee", "discount", "bill"],
        ["shows the wrong amount", "was taken twice", "is higher than the price", "lacks the tax", "is in euros"],
    ),
    "delivery": (
        ["parcel", "package", "shipment", "box", "courier", "delivery", "pallet", "tracking number"],
        ["went to another address", "is stuck at the depot", "came three days late", "was left outside", "got lost"],
    ),
    "technical": (
        ["app", "login page", "password reset", "website", "update", "search bar", "download", "screen"],
        ["crashes at once", "shows an error code", "freezes on my phone", "will not load", "logs me out"],
    ),
}
_ANY_THING = ["order", "account", "last request"]
_ANY_TROUBLE = ["is still not right", "looks strange", "has a problem again", "is missing"]
_OPENINGS = ["", "", "Hello. ", "Hi there. ", "Good morning. ", "Sorry to write again. ", "Quick question. "]
_TIMES = ["", "", " today", " this week", " as of Monday", " for the second time"]
_ASIDES = [" The {} was fine.", " I have no complaint about the {}.", " Last month it was the {}."]
_CLOSINGS = ["", " Please help.", " Can you check?", " Thanks!", " What should I do?", " This is urgent."]


def generated_messages(seed: int = 0) -> pd.DataFrame:
    """Generate 600 help-desk messages (`message`), each about billing, delivery or a technical fault (`topic`)."""
    rng = np.random.default_rng(seed)
    topics = rng.permutation(np.resize(list(_TOPICS), _MESSAGES)).tolist()
    return pd.DataFrame({"message": [_message(topic, rng) for topic in topics], "topic": topics})


def _message(topic: str, rng: np.random.Generator) -> str:
    things, troubles = _TOPICS[topic]
    # One half of the complaint may be vague, never both.
    vague = rng.choice(["thing", "trouble", "neither"], p=[0.2, 0.3, 0.5])
    thing = rng.choice(_ANY_THING if vague == "thing" else things)
    trouble = rng.choice(_ANY_TROUBLE if vague == "trouble" else troubles)
    aside = ""
    if rng.random() < _ASIDE_SHARE:
        other = rng.choice([name for name in _TOPICS if name != topic])
        aside = rng.choice(_ASIDES).format(rng.choice(_TOPICS[other][0]))
    complaint = f"{rng.choice(['My', 'The'])} {thing} {trouble}{rng.choice(_TIMES)}."
    return f"{rng.choice(_OPENINGS)}{complaint}{aside}{rng.choice(_CLOSINGS)}"
