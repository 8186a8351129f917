"""The web app: Jinja pages and small ES modules. Each module that exports `routes` is served."""
