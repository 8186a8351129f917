"""Calls a reader directly, as its process does."""

import io

from thoughtkeep.core.settings import Settings
from thoughtkeep.features.files import readers
from thoughtkeep.features.files.media_types import sniff
from thoughtkeep.features.files.readers.findings import Request, Unreadable


class Read:
    """All that was found in a file, and any problem."""

    def __init__(self, data, name="file", **changes):
        settings = Settings()
        request = Request(
            name=name,
            media_type=sniff(data, name),
            size=len(data),
            language="en",
            cache_dir=settings.cache_dir,
            speech_model=settings.speech_model,
            max_pages=settings.max_file_pages,
            max_pixels=settings.max_file_pixels,
            max_seconds=settings.max_file_seconds,
            max_characters=settings.max_file_characters,
        )
        self.findings, self.problem = [], None
        try:
            for found in readers.read(io.BytesIO(data), request.model_copy(update=changes)):
                self.findings.append(found)
        except Unreadable as error:
            self.problem = str(error)
        self.texts = [each for each in self.all("text") if each.text]
        self.text = "\n".join(each.text for each in self.texts)

    def all(self, kind):
        return [each for each in self.findings if each.kind == kind]
