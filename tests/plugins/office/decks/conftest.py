import io

import pytest
from PIL import Image

EVERY_LAYOUT = """# Spring prices
What changed

Notes: Welcome **everyone**.
---
# Where we stand
---
## Costs
- Timber is up, says [the list](https://example.org/list)
  - Except `oak`
---
## Two ways
### Now
- Margin recovers
### Later
- Keeps goodwill
---
## In figures
- **€1.2M** revenue
- **38%**: margin
---
## The yard
![A teal yard](yard.png "Opening in May")

Twice the space
---
> They told us before it came.

— Jonas Berg
---
| Product | Price |
|---|---|
| Oak | €44.00 |
---
## Sales
```chart
{"kind": "line", "categories": ["May", "<June>"], "series": [{"name": "Oak", "values": [4, 7]}]}
```
---
layout: title
# Thank you
![](yard.png)
"""


@pytest.fixture(scope="session")
def every_layout():
    return EVERY_LAYOUT


@pytest.fixture(scope="session")
def yard():
    saved = io.BytesIO()
    Image.new("RGB", (2880, 1440), "teal").save(saved, "png")
    return saved.getvalue()
