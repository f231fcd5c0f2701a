"""The old names of `phrases`, `figures` and `rule_words`."""

from lafayette._formats.narration import counted as counted
from lafayette._present.figures import Estimate as Estimate
from lafayette._present.figures import from_to as from_to
from lafayette._present.figures import observed as observed
from lafayette._present.figures import rate_in_words as rate_in_words
from lafayette._present.figures import typeset as typeset
from lafayette._present.phrases import ALL_SEEING as ALL_SEEING
from lafayette._present.phrases import GRADE_MEANING as GRADE_MEANING
from lafayette._present.phrases import HEIGHTS_MEANING as HEIGHTS_MEANING
from lafayette._present.phrases import THOUGHTFUL as THOUGHTFUL
from lafayette._present.phrases import listed as listed
from lafayette._present.phrases import sentence as sentence
from lafayette._present.phrases import verdict_word as verdict_word
from lafayette._present.phrases import who as who
from lafayette._present.phrases import wrapped as wrapped
from lafayette._present.rule_words import rule_changes as rule_changes
from lafayette._present.rule_words import rule_phrase as rule_phrase
from lafayette._present.rule_words import rules_in_full as rules_in_full
from lafayette._present.rule_words import rules_in_words as rules_in_words
from lafayette._statistics import level as level
