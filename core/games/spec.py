"""A game of either kind, as users write it."""

from typing import Annotated

from pydantic import Field

from kibitz.core.games.grid import GridGame
from kibitz.core.games.table import TableGame

Game = Annotated[TableGame | GridGame, Field(discriminator="kind")]
