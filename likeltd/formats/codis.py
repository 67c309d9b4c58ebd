"""CODIS Common Message Format (CMF) import files."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from likeltd.errors import InputError
from likeltd.formats.exports import Export, Peaks, Reading
from likeltd.formats.tables import JOIN
from likeltd.profiles.loci import locus_name
from likeltd.profiles.origin import check_distinct, located


def is_xml(data: bytes) -> bool:
    return data[:200].lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").replace(b"\0", b"").startswith((b"<?xml", b"<CODIS"))


def _name(specimen: Element) -> str:
    return specimen.findtext("{*}SPECIMENID", "").strip()


def _entry(locus: Element) -> str:
    return JOIN.join((value.text or "").strip() for value in locus.iterfind("{*}ALLELE/{*}ALLELEVALUE"))


def _peaks(entry: str) -> Peaks:
    return Peaks(list(filter(None, entry.split(JOIN))))


def _reading(specimen: Element) -> Reading:
    loci = specimen.findall("{*}LOCUS")
    with located(_name(specimen)):
        return Reading(tuple(locus_name(at.findtext("{*}LOCUSNAME", "")) for at in loci), list(map(_entry, loci)))


def read_codis(data: bytes) -> Export:
    try:
        specimens = fromstring(data).findall("{*}SPECIMEN")
    except (ParseError, DefusedXmlException, LookupError, ValueError) as error:
        raise InputError(f"this is not XML that can be read: {error}.") from error
    if not specimens:
        raise InputError("this XML file has no SPECIMEN, so it is not a CODIS import file.")
    names = list(map(_name, specimens))
    check_distinct(names, "specimens")
    return Export(dict(zip(names, specimens, strict=True)), _reading, _peaks)
