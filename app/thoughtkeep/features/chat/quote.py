"""With no LLM to write an answer, it is the one sentence of the memory that answers."""

from thoughtkeep.core.inference.gist import GistModel
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.chat.schemas import Answer, Source
from thoughtkeep.language.sentences import split_clauses
from thoughtkeep.language.traits import ASKS

# A passage this short is quoted whole: its sentences lean on each other.
SHORT = 80
LONGEST_SENTENCE = 400
MOST_SENTENCES = 24


async def lead_with_quote(tenant: Tenant, question: str, answer: Answer) -> None:
    """Put the source that answers first, and quote it."""
    model = tenant.runtime.models.gist_model(tenant.language)
    lead, quote = await tenant.runtime.in_background(_choose, model, question, answer.sources)
    answer.sources.sort(key=lambda source: source is not lead)
    answer.quote, answer.text = quote, f"{quote} ({lead.captured_at:%Y-%m-%d})"


def _choose(model: GistModel | None, question: str, sources: list[Source]) -> tuple[Source, str]:
    lead, by_id = sources[0], {each.id: each for each in sources}
    if model is None:
        return lead, lead.passage[:LONGEST_SENTENCE]
    asked = model.of_question(question)
    while ASKS[asked.asks.argmax()] == "present" and lead.outdated_by in by_id:
        lead = by_id.pop(lead.outdated_by)
    sentences = [each.text for each in split_clauses(lead.passage, LONGEST_SENTENCE)[:MOST_SENTENCES]]
    if len(lead.passage) <= SHORT or len(sentences) < 2:
        return lead, lead.passage[:LONGEST_SENTENCE]
    return lead, max(sentences, key=lambda each: float(model.of_question(each).vector @ asked.vector))
