"""Converting documents with LibreOffice."""

from blindgrade.documents.office.conversion import convert
from blindgrade.documents.office.installation import LibreOfficeMissing, find_libreoffice

__all__ = ["LibreOfficeMissing", "convert", "find_libreoffice"]
