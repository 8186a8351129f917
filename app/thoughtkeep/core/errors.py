"""What can go wrong, as every door reports it. A detail names the cause and the remedy."""


class Problem(Exception):
    """A refusal that the caller can act on. Its detail goes to the caller, and never to a log."""

    status = 400
    code = "bad_request"

    def __init__(self, detail: str, *, code: str | None = None, retry_after: int | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code or self.code
        self.retry_after = retry_after


class Unauthorized(Problem):
    status = 401
    code = "unauthorized"


class Forbidden(Problem):
    status = 403
    code = "forbidden"


class NotFound(Problem):
    status = 404
    code = "not_found"


class Conflict(Problem):
    status = 409
    code = "conflict"


class Gone(Problem):
    status = 410
    code = "gone"


class TooLarge(Problem):
    status = 413
    code = "too_large"


class Invalid(Problem):
    status = 422
    code = "invalid"


class TooMany(Problem):
    status = 429
    code = "too_many_requests"


class Unavailable(Problem):
    status = 503
    code = "unavailable"


class DatabaseUnavailable(Unavailable):
    code = "database_unavailable"


class CannotStart(Problem):
    """The machine or the configuration is not fit to run on. The detail is for the operator."""

    status = 503
    code = "cannot_start"
