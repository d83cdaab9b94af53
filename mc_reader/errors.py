"""Errors whose message is all that a user needs."""


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names the file, the place and the cause."""

    id: object = None
    """The id of the faulty request, where it has one."""

    def of_request(self, identifier: object) -> "InputError":
        self.id = identifier
        return self


def first_line(error: Exception) -> str:
    """Hugging Face's errors go on with pages of advice."""
    return str(error).strip().partition("\n")[0]
