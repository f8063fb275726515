"""Errors whose message is written for the user, or for a client of the server."""

from http import HTTPStatus


class ScholarcatError(Exception):
    """The work could not be done; the message says why."""


class InputError(ScholarcatError):
    """A file, option or setting cannot be used as given."""


class RefusalError(Exception):
    """The message is written for the client, and sent as plain text."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = int(status)
        self.message = message


def bad_request(message: str) -> RefusalError:
    return RefusalError(HTTPStatus.BAD_REQUEST, message)


def not_found(message: str) -> RefusalError:
    return RefusalError(HTTPStatus.NOT_FOUND, message)


def over_limit(message: str, setting: str) -> RefusalError:
    """The query is well-formed, but asks more than the operator allows."""
    return RefusalError(HTTPStatus.UNPROCESSABLE_ENTITY, f"{message} (setting: {setting}).")


def busy(cause: str) -> RefusalError:
    """Nothing is wrong with the request; it can be sent again."""
    return RefusalError(HTTPStatus.SERVICE_UNAVAILABLE, f"{cause}; please try again shortly.")
