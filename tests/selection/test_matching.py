"""Words match however they are written, and in whichever language."""

import pytest

import sid
from sid._selection import points_somewhere


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("fingerprint", "call enableFingerprintLogin() first"),
        ("enableFingerprint", "a fingerprint is needed"),
        ("header", "see parseHTTPHeader for that"),
        ("http", "see parseHTTPHeader for that"),
        ("retries", "set MAX_RETRIES to nine"),
        ("exit", "call process.exit now"),
        ("checkin", "the check-in desk"),
        ("check-in", "the checkin desk"),
        ("email", "send an e-mail"),
        ("e-mail", "send an email"),
        ("email", "send an e\u2011mail"),
        ("reimbursement", "ask for re-\nimbursement today"),
        ("reimbursement", "ask for re- \r\n  imbursement today"),
        ("reimbursement", "ask for re- imbursement today"),
        ("reimbursement", "ask for re\u00ad\nimbursement today"),
        ("go", "she went home"),
        ("try", "he tried twice"),
        ("using", "the use of it"),
        ("كتاب", "قرأت الكِتَابَ أمس"),
        ("الكتاب", "هذا كتاب جديد"),
        ("اسلام", "تاريخ الإسلام هنا"),
        ("مكتبه", "ذهبت بالمكتبة أمس"),
        ("مستشفي", "في المستشفى الآن"),
        ("كتاب", "هذا كتـــاب جديد"),
        ("2031", "في عام ٢٠٣١ فقط"),
        ("שלום", "אמר שָׁלוֹם לכולם"),
    ],
)
def test_a_word_matches_its_other_spellings(query, text):
    # Words are read in blocks of 64 bytes.
    assert all(points_somewhere(query, " " * shift + text) for shift in range(70))
    assert not points_somewhere("walrus", text)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("Haus", "Die Häuser stehen am Fluss, und sie sind nicht mehr bewohnt."),
        ("cheval", "Les chevaux sont dans le pré, et ils ne sortent pas avant le soir."),
        ("pagar", "Los clientes pagaron la cuenta con una tarjeta que no era suya."),
        ("gatto", "I gatti dormono sul tetto della casa, e non scendono per la cena."),
        ("pagar", "Os clientes pagaram a conta com um cartão que não era deles."),
        ("boek", "De boeken liggen op de tafel, en ze zijn niet van mij maar van haar."),
        ("bil", "Bilarna står på gatan, och de är inte till salu för någon av oss."),
        ("bil", "Bilerne holder på gaden, og de er ikke til salg for nogen af os."),
        ("bil", "Bilene står i gaten, og de er ikke til salgs for noen av oss."),
        ("talo", "Talossa on kolme huonetta, ja se on ollut tyhjillään koko talven."),
        ("ház", "A házban három szoba van, és egy sem volt kiadó az egész télen."),
        ("книга", "Он написал две книги о войне, но не стал их печатать."),
        ("parse", "def parsing(tokens):\n    de = tokens.pop()\n    return la(de)\n"),
    ],
)
def test_the_language_is_detected(query, text):
    assert points_somewhere(query, text)


def test_each_hit_has_a_language_of_its_own(page):
    german = "Es regnet heute, und wir bleiben in der Stube. " * 40
    texts = [f"{german}Die Häuser sind alt. {german}", page.around("The kites were flying.")]
    for text, spans, word in zip(
        texts, sid.Passages(60).select("Haus kite", texts), ["Häuser", "kites"], strict=True
    ):
        assert word in "".join(text[start:end] for start, end in spans)


@pytest.mark.parametrize(
    "sentence",
    [
        "It was not shown by Varga et al. (2019) or by Lind et al. [3] that it works.",
        "Neither Prof. Adler nor Acme Inc. Europe nor Messrs. Hale, e.g. Tom, agreed.",
        "See Fig. 3, Eq. 4, Sec. 5, No. 6 and pp. 7-8 of J. R. Smith's Ph.D. Thesis.",
        "Das gilt z. B. nicht gem. Abs. 2 bzw. Nr. 4 ab dem 3. Mai für Hrn. Dr. Vogt.",
        "Cela ne vaut pas pour M. Roy, Mme. Blanc ou Mgr. Petit, cf. Annexe B.",
        "No lo firmó la Sra. Ruiz ni el Lic. Mora en EE. UU. Según Ud. Mismo.",
        "Non vale per il Sig. Neri, la Dott.ssa Riva o l'Avv. Conti.",
        "Não vale para o Exmo. Sr. Lopes nem para a Profa. Dias.",
        "Dat geldt niet voor dhr. Bos, mevr. Smit of bijv. Jan.",
        "Det gäller inte t.ex. Lund, bl.a. Malmö eller s.k. Storstäder.",
        "Det gælder ikke f.eks. Odense, jf. Bilag 2, inkl. Fyn.",
        "Se ei koske esim. Turkua tai mm. Oulua.",
        "Ez nem vonatkozik pl. Pécsre, ill. Győrre vagy özv. Kissnére.",
        "Это не касается проф. Орлова, т. е. Москвы, ул. Мира и г. Твери.",
    ],
)
def test_an_abbreviation_ends_no_sentence(page, sentence):
    assert page.brought(page.around(sentence), sentence[-4:])[-1] == sentence
