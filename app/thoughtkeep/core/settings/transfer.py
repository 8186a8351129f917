"""Settings of import and export."""

from pydantic import BaseModel, Field


class TransferSettings(BaseModel):
    """Import and export."""

    max_import_bytes: int = Field(2 * 2**30, ge=1, description="Bytes in an uploaded file.")
    max_import_unpacked_bytes: int = Field(8 * 2**30, ge=1, description="Bytes that an upload may unpack to.")
    max_import_files: int = Field(200_000, ge=1, description="Files in an upload.")
