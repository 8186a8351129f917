"""Settings of files, and of reading them."""

from pydantic import BaseModel, Field


class FileSettings(BaseModel):
    """Files."""

    max_file_bytes: int = Field(200 * 2**20, ge=1, description="Bytes in a file.")
    max_account_file_bytes: int = Field(20 * 2**30, ge=0, description="Bytes in all files of an account.")
    max_file_pages: int = Field(2_000, ge=1, description="Pages of a file that are read.")
    max_file_pixels: int = Field(100_000_000, ge=1, description="Pixels in a picture that is read.")
    max_file_seconds: int = Field(3 * 3_600, ge=1, description="Seconds of a recording that are read.")
    max_file_characters: int = Field(10_000_000, ge=1, description="Characters of a file that are read.")
    max_link_bytes: int = Field(50 * 2**20, ge=1, description="Bytes that are fetched for a link.")
    link_seconds: float = Field(60, gt=0, description="Seconds that fetching a link may take.")
    link_allow_private: bool = Field(
        False, description="Let links be at a private address, for every user and every key that writes."
    )
    speech_model: str = Field(
        "openai/whisper-base",
        min_length=1,
        description="The Whisper that transcribes recordings: a Hugging Face name or a local folder.",
    )
    reader_memory_bytes: int = Field(3 * 2**30, ge=2**26, description="Memory that reading a file may take.")
    reader_seconds: float = Field(6 * 3_600, gt=0, description="Seconds that reading a file may take.")
    reader_silence_seconds: float = Field(
        600, gt=0, description="Seconds that reading a file may go without progress."
    )
    reader_idle_seconds: float = Field(30, ge=0, description="Seconds after which an idle reader ends.")
