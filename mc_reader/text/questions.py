"""Questions as people type them, in the form that networks are trained on."""


def standard_form(question: str) -> str:
    """With single spaces and a question mark, and in ordinary case if it was all capitals."""
    question = " ".join(question.split())
    if question.isupper() and " " in question:  # One word in capitals is a name, such as IBAN.
        question = question.capitalize()
    return question if "?" in question else f"{question.rstrip('.!:; ')}?"
