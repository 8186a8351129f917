"""Keys and sealing. docs/security.md gives the formats, which stored data depends on."""
