"""Keeping what an address holds in secret out of messages: its login, and a key after `?`."""

import re

from scholarcat.base.errors import InputError

# People paste passwords unescaped, so a login may hold `/`, `?`, `#` and `@` itself.
_TYPED_LOGIN = re.compile(
    r"""^(?P<start> \s* (?: (?:[\w+.-]+::)* [\w+.-]+:/+ | // )?+ )
    (?: [^/:\[]* : (?![0-9]+[/?\#]) .*      # what follows the colon is no port
      | [^/:\[]* : [^=]* (?<!/)             # it may be one, but neither /@name nor ?to=a@b follows
      | [^/?\#]*                            # a token alone
    ) @""",
    re.VERBOSE | re.DOTALL,
)
# A path has one slash after the scheme. Digits after the colon are a port.
_LOGIN_IN_TEXT = re.compile(
    r"(?<=\w:/)(/?)(?:[^\s/:\[]{0,256}:(?![0-9]+[/?#])\S{0,4096}|[^\s/?#]{1,4096})@"
)
_QUERY_IN_TEXT = re.compile(r"\?[^\s=?]+=[^\s'\"]*")
_ADDRESS_IN_TEXT = re.compile(r"://[^\s<>\"]+")
_PUBLISHED_LOGIN = re.compile(r"^://(?:[^/:\[?#]*:(?![0-9]*[/?#,;)]).*|[^/?#,;()]+)@(?=[\w\[])")
# `key` alone mostly names a document. Google's API keys can be told by their start.
_KEY = re.compile(
    r"""(?:[?;]|&(?:amp;)?)(?:
        (?:[a-z]+[_-]){0,3} (?: pass(?:wor)?d | pwd | secret | token | sig(?:nature)? | credential )
      | (?:x[_-])? (?:api|access|auth|secret|private|subscription|awsaccess) [_-]?
        (?: key(?:[_-]?id)? | token | link )
      | j?sessionid | phpsessid | key(?==AIza)
    )=[^&#?]*?(?=[&#?]|[.,;)'\]]{0,8}$)""",
    re.IGNORECASE | re.VERBOSE,
)


def holds_secret(address: str) -> bool:
    return "?" in address or _TYPED_LOGIN.match(address) is not None


def check_login(address: str) -> None:
    """Libraries take the pieces of such a login for a host, a port or a path, and quote them."""
    login = _TYPED_LOGIN.match(address)
    if login and re.search(r"[/?#\[\]\s]|[^ -~]", address[login.end("start") : login.end()]):
        raise InputError(
            f"percent-encode the login of {shown_address(address)}, as %2F for / and %23 for #"
        )


def shown_address(address: str) -> str:
    """One address as it was typed, well formed or not, without its login and what follows `?`."""
    return _TYPED_LOGIN.sub(r"\g<start>", address).partition("?")[0]


def without_logins(text: str) -> str:
    """Any text, without the logins of the addresses in it."""
    return _LOGIN_IN_TEXT.sub(r"\1", text)


def without_secrets(error: str, address: str) -> str:
    """What a library said of an address, which it may have quoted in its own spelling."""
    return _QUERY_IN_TEXT.sub("", without_logins(error.replace(address, shown_address(address))))


def without_keys(text: str) -> str:
    """Any text, with the addresses in it as they may be published: without login, key or token."""

    def cleaned(found: re.Match[str]) -> str:
        address, count = _KEY.subn("", _PUBLISHED_LOGIN.sub("://", found[0]))
        # The first parameter may have taken the `?` with it.
        is_headless = count and "?" in found[0] and "?" not in address
        return address.replace("&", "?", 1) if is_headless else address

    return _ADDRESS_IN_TEXT.sub(cleaned, text) if "://" in text else text
