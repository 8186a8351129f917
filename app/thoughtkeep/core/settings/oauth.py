"""Settings of OAuth and single sign-on."""

from pydantic import BaseModel, Field, SecretStr


class OAuthSettings(BaseModel):
    """OAuth and single sign-on."""

    access_token_minutes: int = Field(60, ge=1, description="How long a connected app's access token lasts.")
    refresh_token_days: int = Field(
        90, ge=1, le=365, description="Days without use after which a connected app must ask again."
    )
    oidc_issuer: str | None = Field(
        None, description="The issuer URL of an OpenID Connect provider. It turns single sign-on on."
    )
    oidc_client_id: str = Field("thoughtkeep", description="This server's client id at that provider.")
    oidc_client_secret: SecretStr | None = Field(None, description="Its client secret, if it has one.")
    oidc_name: str = Field("SSO", description="What the sign-in page calls the provider.")
