"""Memory for coding agents: typed memories, context, intake, packs and quality."""
