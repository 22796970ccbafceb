from typing import Any, ClassVar, NoReturn, TypeVar

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from accounts.names import NAME_LENGTH

_Row = TypeVar("_Row", bound=models.Model)


class EvidenceChanged(Exception):
    """Code tried to change a row that may only be superseded."""


class EvidenceQuerySet(models.QuerySet[_Row]):
    def update(self, **values: Any) -> NoReturn:
        raise EvidenceChanged(f"{self.model.__name__} rows are never updated")


class Evidence(models.Model):
    """A row that is written once. A correction is a new row."""

    objects = EvidenceQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise EvidenceChanged(f"{type(self).__name__} rows are never updated")
        super().save(*args, **kwargs)


class Occupation(models.Model):
    title = models.TextField()
    key = models.TextField(unique=True)
    """The title with case and spacing evened out."""

    class Meta:
        ordering = ["key"]

    def __str__(self) -> str:
        return self.title


class Role(models.TextChoices):
    ADMINISTRATOR = "administrator"
    GRADER = "grader"
    VIEWER = "viewer"
    AUTHOR = "author"


EXPERTS = (Role.GRADER, Role.AUTHOR)
"""Those who may grade. An author is a grader who was also added to a set, to write or review."""


class PersonManager(BaseUserManager["Person"]):
    def get_by_natural_key(self, username: str | None) -> "Person":
        return self.get(email__iexact=username)


class Person(AbstractBaseUser):
    """Someone who signs in, in one role: administrators see origins, so they never grade."""

    email = models.EmailField(unique=True)
    role = models.CharField(max_length=20, choices=Role)
    is_active = models.BooleanField(default=True)
    years_of_experience = models.PositiveSmallIntegerField(null=True)
    erased_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)
    # On this row, so that checking a session takes no further query.
    oidc_issuer = models.TextField(default="")
    oidc_subject = models.CharField(max_length=255, default="")
    totp_secret = models.TextField(default="")
    """Encrypted under the secret key."""
    totp_last_step = models.BigIntegerField(default=0)
    """The half minute of the last code accepted. It and those before it are spent."""

    objects: ClassVar[PersonManager] = PersonManager()

    USERNAME_FIELD = "email"

    class Meta:
        constraints = [
            models.UniqueConstraint(Lower("email"), name="person_email_any_case"),
            models.CheckConstraint(condition=models.Q(role__in=Role.values), name="person_role"),
            models.UniqueConstraint(
                fields=["oidc_issuer", "oidc_subject"],
                condition=~models.Q(oidc_subject=""),
                name="person_oidc_account",
            ),
        ]

    @property
    def is_administrator(self) -> bool:
        return self.role == Role.ADMINISTRATOR

    @property
    def is_expert(self) -> bool:
        return self.role in EXPERTS

    @property
    def has_totp(self) -> bool:
        return bool(self.totp_secret)

    @property
    def is_connected(self) -> bool:
        """To an account at the provider that is now set."""
        provider = settings.SIGN_IN.provider
        return bool(provider and self.oidc_subject and self.oidc_issuer == provider.issuer)

    @property
    def can_use_password(self) -> bool:
        return bool(settings.SIGN_IN.passwords) and self.has_usable_password()

    @property
    def can_sign_in(self) -> bool:
        """Without a link. The provider also knows a password's owner, by their address."""
        return self.has_usable_password() or bool(self.oidc_subject and settings.SIGN_IN.provider)

    @property
    def name(self) -> str:
        """What administrators' pages call them."""
        return f"Erased person {self.pk}" if self.erased_at else self.email


class RecoveryCode(models.Model):
    """Stands in once for an administrator's authenticator app. Only its hash is kept."""

    person = models.ForeignKey(Person, models.PROTECT, related_name="recovery_codes")
    code_hash = models.CharField(max_length=64)


class Invitation(models.Model):
    """A link that lets someone in. Only the hash of its token is kept."""

    class Purpose(models.TextChoices):
        FIRST_ADMINISTRATOR = "first-administrator"
        SET_PASSWORD = "set-password"
        DEMO = "demo"
        SIGN_IN = "sign-in"

    class Revocation(models.TextChoices):
        WITHDRAWN = "withdrawn"
        REPLACED = "replaced"
        PASSWORD_CHANGED = "password-changed"

    token_hash = models.CharField(max_length=64, unique=True)
    purpose = models.CharField(max_length=30, choices=Purpose)
    person = models.ForeignKey(Person, models.PROTECT, null=True, related_name="invitations")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    used_at = models.DateTimeField(null=True)
    revocation = models.CharField(max_length=20, choices=Revocation, blank=True)


class ApiToken(models.Model):
    """Lets a script act as an administrator. Only the hash of its secret is kept."""

    class Scope(models.TextChoices):
        READ_ONLY = "read-only", "Read-only"
        FULL = "full"

    class State(models.TextChoices):
        ACTIVE = "active"
        EXPIRED = "expired"
        REVOKED = "revoked"

    person = models.ForeignKey(Person, models.PROTECT, related_name="tokens")
    name = models.CharField(max_length=NAME_LENGTH)
    scope = models.CharField(max_length=10, choices=Scope)
    secret_hash = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4)
    """The secret's last characters, to tell tokens apart."""
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)
    window_began_at = models.DateTimeField(default=timezone.now)
    uses_in_window = models.PositiveIntegerField(default=0)

    @property
    def state(self) -> State:
        if self.revoked_at or not (self.person.is_active and self.person.is_administrator):
            return self.State.REVOKED
        has_expired = self.expires_at and self.expires_at <= timezone.now()
        return self.State.EXPIRED if has_expired else self.State.ACTIVE


class Attempt(models.Model):
    """A recent wrong password or code, or request for a link. Who made it is only keyed hashes."""

    class Kind(models.TextChoices):
        PASSWORD = "password"
        LINK = "link"
        CODE = "code"

    kind = models.CharField(max_length=10, choices=Kind)
    account = models.CharField(max_length=64, db_index=True)
    network = models.CharField(max_length=64, db_index=True)
    browser = models.CharField(max_length=64, blank=True)
    """Empty unless the browser has been signed in to this account."""
    created_at = models.DateTimeField(default=timezone.now, db_index=True)


class AuditEvent(Evidence):
    actor = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    """Empty for the command line."""
    action = models.CharField(max_length=60)
    details = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)
