"""Read a query string into a pydantic model, so that a filter is declared once for every door."""

from litestar.di import Provide
from pydantic import BaseModel

from thoughtkeep.server.admission.access import HttpRequest


class QueryModel(Provide):
    """For a handler's `dependencies=`. The OpenAPI document lists the model's fields as parameters."""

    __slots__ = ("model",)

    def __init__(self, model: type[BaseModel]) -> None:
        def read(request: HttpRequest) -> BaseModel:
            # A form sends its empty fields too.
            return model.model_validate(
                {name: value for name, value in request.query_params.items() if value}
            )

        super().__init__(read, sync_to_thread=False)
        self.model = model
