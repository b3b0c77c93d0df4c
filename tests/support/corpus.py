"""A small help centre. Every text has its own length, by which the checker knows it."""

TOPICS = ["refunds", "shipping", "warranty", "privacy", "invoices", "passwords"]


def _page(topic, sections):
    return "\n\n".join(
        f"Section {n} covers {topic} for plan {topic[:3]}{n}. "
        f"It takes {n + 3} days & costs < ${n * 7} — ask about the café's form {n}-{topic[0]}. "
        f"Nothing else in these pages changes what clause {n} has to say."
        for n in range(sections)
    )


TEXTS = {topic: _page(topic, 24 + number) for number, topic in enumerate(TOPICS)}


def metadata(topic):
    return {"title": topic.title(), "source": f"{topic}.md", "owner": "private-owner"}
