"""Records: every labelled fact of every thing of a kind, from a few labels.

After section 4 of Yao, Yu, Shou & Li, "Towards a Global Schema for Web Entities" (2008). Each round finds the pages
that hold the model's labels (`survey`), takes the boxes of a sample of each site (`candidates`), chooses those with the
page's own facts (`main_boxes`), makes a rule of them (`learner`), reads the site (`reader`) and adds the frequent
labels to the `model`. The default method also learns from a site's template, and lets a site with other labels join
(`other_sites`).
"""

from gleanery.miners.records.loop import apply, mine
from gleanery.miners.records.question import Question

__all__ = ["Question", "apply", "mine"]
