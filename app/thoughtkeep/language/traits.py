"""What the gist model can say of a text. The order of each list is that of its trained outputs."""

KINDS = ("fact", "preference", "plan", "task", "wish", "happening", "other")
ASKS = ("present", "past", "last", "all", "time", "about", "request")
FLAGS = ("of_another", "reports_change", "reports_done", "holds_task")
TOPICS = (
    "identity", "birthday", "home", "rent", "partner", "family", "pet", "job", "boss", "workplace", "hours",
    "pay", "study", "project", "phone", "email", "doctor", "dentist", "provider", "condition", "medication",
    "allergy", "body", "diet", "drink", "vehicle", "commute", "parking", "device", "software", "code",
    "number", "bank", "insurance", "utility", "subscription", "location", "routine", "hobby", "goal", "price",
    "taste", "travel", "style", "appointment", "deadline", "other",
)  # fmt: skip
PAIR_TOKENS = 64
"""How much of each text it reads when it judges two together."""
