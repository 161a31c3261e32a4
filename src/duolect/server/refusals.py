"""Saying no, in the form that the client's protocol gives to errors."""

from starlette.responses import JSONResponse

OPENAI_PREFIX = "/v1/"
BUSY = 429  # the status on which the clients of both protocols slow down


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status, self.message = status, message

    def response(self, path: str) -> JSONResponse:
        headers = {BUSY: {"Retry-After": "1"}, 401: {"WWW-Authenticate": "Bearer"}}
        error: object = self.message
        if path.startswith(OPENAI_PREFIX):
            kinds = {BUSY: "rate_limit_error", 500: "server_error", 503: "server_error"}
            kind = kinds.get(self.status, "invalid_request_error")
            error = {"message": self.message, "type": kind, "param": None, "code": None}
        return JSONResponse({"error": error}, self.status, headers.get(self.status))


def busy() -> Refusal:
    return Refusal(BUSY, "The server is busy. Try again in a moment.")
