use super::detect;

fn code(text: &str) -> &'static str {
    detect(text).map_or("en", |language| language.code)
}

#[test]
fn a_sentence_is_told() {
    for (expected, text) in [
        ("en", "The ferry leaves at noon if the wind drops."),
        ("cs", "Přívoz odjíždí v poledne, pokud se utiší vítr."),
        ("da", "Færgen sejler ved middagstid, hvis vinden lægger sig."),
        ("de", "Die Fähre legt mittags ab, wenn der Wind nachlässt."),
        ("de", "DIE FÄHRE LEGT MITTAGS AB, WENN DER WIND NACHLÄSST."),
        ("es", "El barco sale a mediodía si el viento se calma."),
        ("fi", "Lautta lähtee keskipäivällä, jos tuuli tyyntyy."),
        ("fr", "« Le bac part à midi si le vent tombe. »"),
        ("fr", "Le bac partira a\u{300} midi, apre\u{300}s l’arrive\u{301}e du train."),
        ("id", "Kapal itu berangkat siang hari jika angin sudah reda."),
        ("it", "Il traghetto parte a mezzogiorno se il vento si calma."),
        ("ja", "風がやめば、iPhone Pro のアプリで予約します。"),
        ("ko", "바람이 잦아들면 배는 정오에 떠납니다."),
        ("nl", "De veerboot vertrekt om twaalf uur als de wind gaat liggen."),
        ("no", "Ferja går ikkje før vinden har løya, seier dei."),
        ("pt", "A balsa sai ao meio-dia se o vento não estiver forte."),
        ("ro", "Bacul pleacă la prânz dacă vântul se potolește."),
        ("ru", "Паром отходит в полдень, если ветер стихнет."),
        ("sv", "Färjan går vid tolv om vinden mojnar och det inte regnar."),
        ("tr", "Rüzgâr dinerse vapur öğlen kalkacak."),
        ("uk", "Пором відходить опівдні, якщо вітер ущухне."),
        ("zh", "如果风停了，渡船中午出发。"),
    ] {
        assert_eq!(code(text), expected, "{text}");
    }
}

#[test]
fn a_language_without_a_model_is_named() {
    for (expected, text) in [
        ("Arabic", "تغادر العبارة عند الظهر إذا هدأت الرياح، وتعود في المساء."),
        ("Bulgarian", "Фериботът ще тръгне по обяд, като това се случва след бурята, която беше силна."),
        ("Greek", "Το πλοίο φεύγει το μεσημέρι, αν πέσει ο άνεμος."),
        ("Hebrew", "המעבורת יוצאת בצהריים אם הרוח תיחלש."),
        ("Hindi", "अगर हवा थम गई तो नाव दोपहर को निकलेगी।"),
        ("Hungarian", "A komp csak délben indul, mert az idő még nem jó, és a szél nagyon erős."),
        ("Polish", "Prom odpływa w południe, jeśli wiatr ucichnie, i wraca wieczorem."),
        ("Thai", "เรือจะออกตอนเที่ยงถ้าลมสงบและจะกลับมาในตอนเย็น"),
        ("Vietnamese", "Phà sẽ rời bến vào buổi trưa nếu gió ngừng thổi."),
    ] {
        assert_eq!(detect(text).map(|language| language.name), Some(expected), "{text}");
    }
}

#[test]
fn code_numbers_emoji_and_names_are_left_to_english() {
    for text in [
        "",
        "3.14 2,718 1999-12-31",
        "👍🏽🎉 ¯\\_(ツ)_/¯",
        "for (int i = 0; i < n; i++) { sum += a[i] * b[i]; }",
        "SELECT id, nazwa FROM sklep_klienci WHERE id = 7;",
        "mod der; mod macros; mod serde;",
        "#define copy(w,u) mpi_copy( w, u ) #define set(z) mpi_set( w, z )",
        "sudo apt-get install --no-install-recommends libssl-dev",
        "α + β = γ, δ ε ζ",
        "“Ελευθέριος Βενιζέλος”",
        "\"محمد بن راشد\"",
        "She studied at \"Szkoła Główna Handlowa w Warszawie\" last year.",
        "The sign read “Καλώς ήρθατε στην όμορφη Αθήνα”.",
        "He moved to 北京 and then to กรุงเทพมหานคร.",
        "José García Márquez",
    ] {
        assert_eq!(code(text), "en", "{text}");
    }
}

#[test]
fn a_long_text_is_judged_by_all_of_it() {
    let notice = "This file is provided as it is, without a warranty of any kind. ".repeat(10);
    let body = "Die Fähre legt mittags ab, wenn der Wind nachlässt. ".repeat(200);
    assert_eq!(code(&[notice, body].concat()), "de");
    assert_eq!(code(&"如果风停了，渡船中午出发。".repeat(500)), "zh");
}
