"""The moderation settings, which cascade from defaults to server to channel."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

DAY = 86_400  # in seconds

Level = Literal["relaxed", "balanced", "strict"]
Snowflake = Annotated[int, Field(gt=0, lt=2**63)]
Margin = Annotated[float, Field(allow_inf_nan=False)]
TimeoutMinutes = Annotated[int, Field(ge=0, le=28 * 24 * 60)]  # Discord's longest timeout
Days = Annotated[float, Field(ge=0, le=3650)]
Host = Annotated[str, AfterValidator(str.lower)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Margins(Section):
    """Explicit thresholds. Where one is unset, the level decides."""

    flag_margin: Margin | None = None
    delete_margin: Margin | None = None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        flag, delete = self.flag_margin, self.delete_margin
        if flag is not None and delete is not None and flag > delete:
            raise ValueError(f"flag_margin ({flag}) must not be above delete_margin ({delete})")
        return self


class CategoryRule(Margins):
    strongest_action: Literal["allow", "flag", "delete"] = "delete"


class Moderation(Margins):
    """The settings in force in one channel. config.example.toml explains each."""

    mode: Literal["watch", "enforce"] = "watch"
    paused: bool = False
    log_channel: Snowflake | None = None
    moderator_role: Snowflake | None = None
    language: Literal["auto", "english", "simplified", "traditional"] = "auto"
    exempt: bool = False
    exempt_roles: frozenset[Snowflake] = frozenset()
    exempt_channels: frozenset[Snowflake] = frozenset()
    trust_bots: bool = True
    trust_webhooks: bool = True

    level: Level = "balanced"
    categories: dict[str, CategoryRule] = {"abuse": CategoryRule(strongest_action="flag")}
    new_account_days: Days = 7
    new_member_days: Days = 1
    regular_days: Days = 30

    repetition: bool = True
    repetition_min_words: Annotated[int, Field(ge=2)] = 12
    repetition_min_variety: Annotated[float, Field(ge=0, le=1)] = 0.5
    bursts: bool = True
    burst_timeout_minutes: TimeoutMinutes = 10
    trap_channels: frozenset[Snowflake] = frozenset()
    pictures: bool = True
    brake: bool = True

    allowed_domains: frozenset[Host] = frozenset()
    blocked_domains: frozenset[Host] = frozenset()
    allowed_invites: frozenset[str] = frozenset()
    blocked_invites: frozenset[str] = frozenset()

    strike_days: Days = 30
    strike_ladder: tuple[TimeoutMinutes, ...] = (0, 0, 10, 60, 1440)
    notice: Literal["off", "channel", "dm"] = "off"
    keep_days: Annotated[float, Field(gt=0, le=3650)] = 30
    fingerprint_days: Days = 30
