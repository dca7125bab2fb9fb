"""Puts short support messages together from made-up phrases. Chats use a shorthand of their own."""

import numpy as np
import pandas as pd

# Each topic has its share, what people write of it in letters, and what they type in a chat.
TOPICS = {
    "delivery": (
        0.32,
        "my {item} has not arrived|the tracking page has not moved for {days} days"
        "|the courier left my parcel at the wrong door|when will the {item} be shipped"
        "|I paid for express and the {item} is {days} days late|can the address still be changed",
        "wheres my {item}|eta on my {item}|still no pkg|tracking stuck {days}d|my parcel is late",
    ),
    "billing": (
        0.24,
        "I was charged twice for the {item}|the invoice shows the wrong amount"
        "|my card was declined at checkout|what is this fee of {days} euros"
        "|the discount is missing from my bill|I need a receipt for the {item}",
        "dbl charge on my card|whats this {days} eur fee|my cc wont go thru"
        "|need invoice|promo not on bill",
    ),
    "refund": (
        0.18,
        "I would like my money back for the {item}|the refund has not reached my card"
        "|please reverse the payment for the {item}|I sent the {item} back and was still charged"
        "|it has been {days} days and I have not been repaid",
        "gimme my cash for the {item}|undo the charge|wheres my cash|credit my card"
        "|refund my {item}",
    ),
    "returns": (
        0.14,
        "the {item} does not fit and I want to send it back|I need a return label for the {item}"
        "|the {item} arrived broken|can I exchange the {item} for another colour"
        "|where do I drop off the parcel",
        "{item} 2 small wanna swap|rma for my {item}|my {item} came busted"
        "|return label|wrong {item} lol",
    ),
    "account": (
        0.12,
        "I cannot reset my password|please change the address on my profile"
        "|the sign-in code never arrived|I want to close my account|please remove my card details",
        "cant login|forgot my pw|2fa not working|locked out of my acct|reset my password",
    ),
}
ITEMS = ["lamp", "kettle", "jacket", "desk", "rug", "monitor", "backpack", "chair"]
LETTER = (["", "Hello, ", "Good morning, ", "Dear team, "], ["", " Thank you.", " Please help."])
CHAT = (["", "hey ", "hi ", "yo "], ["", " pls", " thx", "??"])
CHANNELS = {"email": 0.45, "web form": 0.35, "chat": 0.2}
SECOND_TOPIC, WRONG_LABELS = 0.2, 0.01


def simulate_messages(random: np.random.Generator, count: int) -> pd.DataFrame:
    topics, shares = list(TOPICS), [share for share, *_ in TOPICS.values()]
    topic = random.choice(topics, count, p=shares)
    channel = random.choice(list(CHANNELS), count, p=list(CHANNELS.values()))
    is_mislabelled = random.random(count) < WRONG_LABELS
    return pd.DataFrame(
        {
            "id": [f"t{number:04}" for number in range(count)],
            "text": [_message(random, *own) for own in zip(topic, channel == "chat", strict=True)],
            "channel": channel,
            "plan": random.choice(["free", "plus", "business"], count, p=[0.6, 0.3, 0.1]),
            "months_as_customer": random.geometric(0.05, count),
            "y_true": np.where(is_mislabelled, random.choice(topics, count), topic),
        }
    )


def _message(random: np.random.Generator, topic: str, is_chat: bool) -> str:
    """Some messages go on to a second topic, which makes them hard for every model."""
    topics = [topic, *random.choice(list(TOPICS), int(random.random() < SECOND_TOPIC))]
    phrases = [random.choice(TOPICS[own][2 if is_chat else 1].split("|")) for own in topics]
    body = (" + " if is_chat else ", and ").join(dict.fromkeys(phrases))
    body = body.format(item=random.choice(ITEMS), days=random.integers(2, 15))
    start, end = map(random.choice, CHAT if is_chat else LETTER)
    text = f"{start}{body}{'' if is_chat else '.'}{end}"
    return text if is_chat else text[0].upper() + text[1:]
