"""The budgets of one prompt, which its root, children, summaries and reviews all draw on.

What a request costs is known only afterwards. So a running request holds a guess at that, and
another waits while the guesses could use up what is left. Near the end, requests go one at a time.
"""

import math
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass

import anyio

from nod.base.errors import SettingsError, ToolError
from nod.base.notifier import Notifier
from nod.providers import LanguageModel
from nod.record.conversation import counted
from nod.record.cost import format_cost
from nod_protocol.record import BudgetName, Code, Spent, Usage
from nod_protocol.settings import Limits

GUESSED_REPLY_TOKENS = 16_384


class BudgetExceeded(ToolError):
    """It ends a turn. Raised in a call, as by its review, it fails that call first."""

    def __init__(self, budget: BudgetName, spent: str, limit: str) -> None:
        super().__init__(
            f"The prompt has spent its budget: {spent}, and limits.{budget} is {limit}.",
            code=Code.BUDGET_EXCEEDED,
        )
        self.budget = budget


@dataclass(eq=False, repr=False)
class _Meter:
    """Tokens, or dollars."""

    limit: float
    spent: float = 0
    held: float = 0
    """For the running requests."""
    shortfall: float = 0
    """The most by which a guess has been too low. It is added to each one after."""


class Budget:
    def __init__(self, limits: Limits, spent: Spent | None = None) -> None:
        """`spent` is what the prompt had used before it waited for an approval."""
        spent = spent or Spent()
        self._limits = limits
        self._start = anyio.current_time() - spent.seconds
        self._deadline = self._start + (limits.seconds or math.inf)
        self._requests, self._running = spent.requests, 0
        self._tokens = _Meter(limits.tokens or math.inf, spent.tokens)
        self._cost = _Meter(limits.cost or math.inf, spent.cost)
        self._notifier = Notifier()

    @property
    def spent(self) -> Spent:
        tokens, cost = self._tokens.spent, self._cost.spent
        seconds = anyio.current_time() - self._start
        return Spent(requests=self._requests, tokens=tokens, cost=cost, seconds=seconds)

    def check(self) -> None:
        """Raise `BudgetExceeded` if no more requests may be made."""
        limits, tokens, cost = self._limits, self._tokens, self._cost
        if limits.requests and self._requests >= limits.requests:
            raise BudgetExceeded("requests", f"{self._requests:,} requests", f"{limits.requests:,}")
        if tokens.spent >= tokens.limit:
            raise BudgetExceeded("tokens", f"{tokens.spent:,.0f} tokens", f"{tokens.limit:,}")
        if round(cost.spent, 12) >= cost.limit:
            raise BudgetExceeded("cost", format_cost(cost.spent), f"{cost.limit:g}")
        if anyio.current_time() >= self._deadline:
            raise self._out_of_time()

    @contextmanager
    def in_time(self) -> Iterator[None]:
        """Cancel the block when the seconds are spent, even as it waits for the user."""
        with anyio.CancelScope(deadline=self._deadline) as scope:
            yield
        if scope.cancelled_caught:
            raise self._out_of_time()

    def _out_of_time(self) -> BudgetExceeded:
        seconds = f"{self._limits.seconds:g}"
        return BudgetExceeded("seconds", f"{seconds} seconds", seconds)

    @asynccontextmanager
    async def request(
        self, model: LanguageModel, input_tokens: int
    ) -> AsyncIterator[Callable[[Usage], None]]:
        """Wait for room for one request, and give the function that charges its tokens."""
        meters = self._tokens, self._cost

        def amounts(usage: Usage) -> tuple[float, float]:
            return counted(usage), (self._limits.cost and model.cost(usage)) or 0

        def charge(usage: Usage) -> None:
            for meter, amount, guess in zip(meters, amounts(usage), guesses, strict=True):
                meter.spent += amount
                meter.shortfall = max(meter.shortfall, amount - guess)

        guesses = amounts(Usage(input_tokens=input_tokens, output_tokens=GUESSED_REPLY_TOKENS))
        self.check()
        while self._running and any(each.spent + each.held >= each.limit for each in meters):
            await self._notifier.wait()
            self.check()
        holds = [
            (each, guess + each.shortfall) for each, guess in zip(meters, guesses, strict=True)
        ]
        self._requests += 1
        self._running += 1
        for meter, amount in holds:
            meter.held += amount
        try:
            yield charge
        finally:
            self._running -= 1
            for meter, amount in holds:
                meter.held -= amount
            self._notifier.notify()


async def require_price(model: LanguageModel, limits: Limits) -> None:
    """A cost budget that could never be spent would be no budget."""
    if limits.cost is None:
        return
    await model.load_price()
    if model.cost(Usage()) is None:
        raise SettingsError(
            f"A cost budget needs a price, and {model.id} has none. Give its row in the setting "
            '`providers` a "price", or limit the tokens instead.'
        )
