"""One set of attributes from many sources' labels, after Yao, Yu, Shou and Li (2008), section 5.

Both methods start from the user's decisions (`groups`), and use the paper's two factors: labels that occur in one
record differ (`label_index`, `conflict`), and labels with the same value for the same thing match (`agreement`).

- `paper` groups labels by these factors, and places the rest by a maximum-entropy classifier over their contexts,
  which the paper calls scenes (`scenes`).
- The default treats each source's label as its own, and finds the records about one thing by `link`. It measures the
  factors, spelling, values and neighbours (`similarity`), adds them up (`signals`), and joins the best (`clustering`).
"""

from gleanery.miners.schema.discovery import discover
from gleanery.miners.schema.model import Attribute, Label, Schema

__all__ = ["Attribute", "Label", "Schema", "discover"]
