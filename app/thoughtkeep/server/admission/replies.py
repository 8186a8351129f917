"""Write the body of a page, or of a large reply, away from the event loop."""

from collections.abc import Callable
from typing import Any

from litestar import Response
from litestar.serialization import default_serializer
from litestar.types import AfterRequestHookHandler, Serializer
from pydantic import BaseModel

from thoughtkeep.core.json_steps import is_large, write_in_steps
from thoughtkeep.core.runtime import Runtime


class UnrenderedReply(Response[Any]):
    """Its content is a function that gives the text. An error page passes no hook, and renders as it goes."""

    def render(self, content: Any, media_type: str, enc_hook: Serializer = default_serializer) -> bytes:
        return super().render(content() if callable(content) else content, media_type, enc_hook)


def written_in_background(runtime: Runtime) -> AfterRequestHookHandler:
    async def write(response: Any) -> Any:
        content = getattr(response, "content", None)
        if isinstance(response, UnrenderedReply):
            response.content = await runtime.in_background(
                response.render, content, response.media_type or ""
            )
        elif isinstance(content, BaseModel) and is_large(content):
            dump: Callable[[Any], Any] = response.response_type_encoders.get(type(content), _dump)
            response.content = await runtime.in_background(lambda: b"".join(write_in_steps(dump(content))))
        return response

    return write


def _dump(model: BaseModel) -> Any:
    return model.model_dump(mode="json", by_alias=False)
