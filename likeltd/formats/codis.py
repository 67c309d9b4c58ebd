"""CODIS Common Message Format (CMF) import files."""

from functools import partial
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from likeltd.errors import InputError
from likeltd.formats.exports import Export, merged_sample
from likeltd.profiles.loci import locus_name
from likeltd.profiles.origin import check_distinct
from likeltd.profiles.samples import Peak, Sample


def is_xml(data: bytes) -> bool:
    return data[:200].lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").replace(b"\0", b"").startswith((b"<?xml", b"<CODIS"))


def _sample(name: str, specimen: Element) -> Sample:
    loci = [
        (
            None,
            locus_name(locus.findtext("{*}LOCUSNAME", "")),
            [
                Peak(text)
                for value in locus.iterfind("{*}ALLELE/{*}ALLELEVALUE")
                if (text := (value.text or "").strip())
            ],
        )
        for locus in specimen.iterfind("{*}LOCUS")
    ]
    return merged_sample(name, loci)


def read_codis(data: bytes) -> Export:
    try:
        specimens = fromstring(data).findall("{*}SPECIMEN")
    except (ParseError, DefusedXmlException, LookupError, ValueError) as error:
        raise InputError(f"this is not XML that can be read: {error}.") from error
    if not specimens:
        raise InputError("this XML file has no SPECIMEN, so it is not a CODIS import file.")
    names = [specimen.findtext("{*}SPECIMENID", "").strip() for specimen in specimens]
    check_distinct(names, "specimens")
    return Export({name: partial(_sample, name, specimen) for name, specimen in zip(names, specimens, strict=True)})
