//! Each language's closed classes of words. They are kept apart, since one language's article is another's
//! noun: "die", "EU", "war". Words are in lower case, without apostrophes.

use super::words::{Word, WordList, words};
use std::sync::LazyLock;

/// A text shows that it is in another language than expected by this many of that language's grammar words.
const EVIDENCE_OF_LANGUAGE: usize = 2;

pub struct Lexicon {
    /// As in a survey's `languages`. Empty for a language that has no lists.
    pub code: &'static str,
    pub articles: WordList,
    /// Prepositions, possessives and quantifiers. A noun phrase follows them.
    pub noun_markers: WordList,
    /// These can sit inside a topic, as in "cost of living".
    pub joiners: WordList,
    /// Forms of "be", "have" and "must". A noun phrase comes before them.
    pub auxiliaries: WordList,
    pub conjunctions: WordList,
    pub negations: WordList,
    /// Pronouns, adverbs and the rest of the grammar.
    pub other_grammar: WordList,
    /// Demands and judgements. A phrase with one of these takes a side.
    pub stances: WordList,
    /// Words that could be said of any subject, and so name none by themselves.
    pub vague: WordList,
}

impl Lexicon {
    pub fn is_grammar(&self, word: &Word) -> bool {
        let classes = [
            &self.articles,
            &self.noun_markers,
            &self.joiners,
            &self.auxiliaries,
            &self.conjunctions,
            &self.negations,
            &self.other_grammar,
        ];
        classes.iter().any(|class| class.has(word))
    }

    /// Whether a word could be the subject that a text is about.
    pub fn names_something(&self, word: &Word) -> bool {
        word.plain.contains(char::is_alphabetic)
            && !self.is_grammar(word)
            && !self.stances.has(word)
            && !self.vague.has(word)
    }

    /// The lists for a language code such as "es-MX".
    pub fn for_code(code: &str) -> &'static Self {
        let base = code.split(['-', '_']).next().unwrap_or_default();
        KNOWN.iter().find(|lexicon| lexicon.code.eq_ignore_ascii_case(base)).unwrap_or(&UNKNOWN)
    }

    /// The language with the most grammar words in a text. Doubt favours the expected ones, in order.
    pub fn of(text: &str, expected: &[&'static Self]) -> &'static Self {
        let words = words(text);
        let count = |lexicon: &Self| words.iter().filter(|word| lexicon.is_grammar(word)).count();
        let evident = KNOWN.iter().filter(|lexicon| count(lexicon) >= EVIDENCE_OF_LANGUAGE);
        let candidates = expected.iter().copied().chain(evident);
        candidates.min_by_key(|lexicon| std::cmp::Reverse(count(lexicon))).unwrap_or(english())
    }
}

pub fn english() -> &'static Lexicon {
    &KNOWN[0]
}

static KNOWN: LazyLock<[Lexicon; 5]> = LazyLock::new(|| [en(), es(), pt(), fr(), de()]);

static UNKNOWN: LazyLock<Lexicon> = LazyLock::new(|| Lexicon {
    code: "",
    articles: WordList::new(""),
    noun_markers: WordList::new(""),
    joiners: WordList::new(""),
    auxiliaries: WordList::new(""),
    conjunctions: WordList::new(""),
    negations: WordList::new(""),
    other_grammar: WordList::new(""),
    stances: WordList::new(""),
    vague: WordList::new(""),
});

fn en() -> Lexicon {
    Lexicon {
        code: "en",
        articles: WordList::new("a an the"),
        noun_markers: WordList::new(
            "this these those my our your his her its their some any more less fewer much many enough of in on at \
             for from with by about into onto over under between among through during against around across along \
             within near toward towards regarding",
        ),
        joiners: WordList::new("of for to in on at and"),
        auxiliaries: WordList::new(
            "am is are was were be been being do does did have has had will would shall should can could may might \
             must need needs ought",
        ),
        conjunctions: WordList::new("and but"),
        negations: WordList::new(
            "no not never none nobody nothing neither nor without cannot cant dont doesnt didnt isnt arent wasnt \
             werent wont wouldnt shouldnt couldnt mustnt hasnt havent hadnt aint false falsely untrue anti non",
        ),
        other_grammar: WordList::new(
            "i me we us you he she it they them him one ones im ive id weve youre youve theyre theres thats whats \
             hes shes lets myself yourself ourselves themselves itself doing done having or so because if then than \
             as that while when where why how what which who whom whose whether though although since until unless \
             before after up down out off there here now all each every both either other others another such most \
             few very too also just only even still really quite rather like etc please especially already always \
             often again back away yet ever else instead however maybe perhaps anymore everywhere anywhere \
             somewhere everyone everybody anyone someone something anything everything due",
        ),
        stances: WordList::new(
            "stop quit ban abolish abandon end cancel scrap repeal reject oppose eliminate remove rid block prevent \
             avoid defund ditch axe cut reduce decrease lower limit restrict slash shrink slow close shut sell \
             fix repair improve increase raise boost expand extend widen add build rebuild create provide offer \
             give bring put make keep save protect preserve maintain restore allow let permit legalize legalise \
             decriminalize fund invest spend hire enforce encourage promote prioritize prioritise require regulate \
             tackle solve resolve address manage deal clean replace upgrade update install continue start ensure \
             consider listen focus help get take leave deport punish arrest privatize privatise nationalize \
             nationalise accept acknowledge adopt apply appoint appreciate approve ask attract begin break broaden \
             buy choose clear concentrate confront connect consult convert curb defend demolish deny destroy develop \
             discontinue discourage dismantle educate elect embrace emphasize enable engage enhance establish expel \
             explain fight finish follow forbid forget halt hold ignore implement impose include incorporate inform \
             introduce investigate involve join kill learn lessen lift loosen lose maximize minimize move \
             outlaw overhaul pass prohibit promise prosecute push realize recognize reconsider reinstate \
             relax relocate remember rename reopen rescind resign respect rethink reverse revise revoke sack send \
             serve simplify stay strengthen subsidize suspend teach tear tighten treat understand undo unite weaken \
             withdraw want wants wish hope love hate agree disagree yes \
             good better best great nice excellent wonderful amazing beautiful bad worse worst poor terrible awful \
             horrible ridiculous insane crazy stupid useless sucks high higher low expensive cheap cheaper costly \
             dangerous unsafe safer unfair wrong lazy corrupt \
             stronger weaker bigger smaller larger faster slower longer shorter cleaner fairer easier harder greater \
             stricter tougher wider sad angry happy proud tired worried scary",
        ),
        vague: WordList::new(
            "issue issues problem problems concern concerns situation crisis mess matter matters topic subject thing \
             things stuff way ways lot lots kind sort type part parts number amount level levels lack rest bit \
             people person folks resident residents citizen citizens public population place places area areas \
             town side time times year years day days today future past term plan plans idea ideas solution \
             solutions option options effort efforts priority priorities decision decisions change changes \
             improvement improvements control care support work job use service services program programs system \
             systems policy policies project projects resources access quality cost costs price prices rate rates \
             life live living attention action opinion reason fact point order interest right rights big biggest huge major \
             main top important serious real new old long little different same able needed think believe feel \
             guess say said tell know see seems look go going goes gone come coming getting making taking try \
             trying find become becoming working lives home city cities county country state nation world society \
             community communities local critical thanks thank",
        ),
    }
}

fn es() -> Lexicon {
    Lexicon {
        code: "es",
        articles: WordList::new("el la los las un una unos unas"),
        noun_markers: WordList::new(
            "de del al en con por sobre contra entre mi mis su sus nuestro nuestra nuestros nuestras este esta estos \
             estas ese esa más mas menos mucho mucha muchos muchas tanto tanta demasiado demasiada demasiados hay",
        ),
        joiners: WordList::new("de del a en y"),
        auxiliaries: WordList::new(
            "es son era fue ser está están estar estoy ha han he hemos tiene tienen tengo tenemos debe deben debería \
             deberían puede pueden puedo necesita necesitan necesitamos",
        ),
        conjunctions: WordList::new("y e pero"),
        negations: WordList::new("no ni nunca jamás nadie nada ningún ninguna ninguno sin tampoco"),
        other_grammar: WordList::new(
            "yo me nos se lo le les te ellos usted que qué quien cuál como cómo cuando donde porque para o si sí ya \
             muy tan también todo toda todos todas cada otro otra otros algo aquí ahora siempre favor hasta desde",
        ),
        stances: WordList::new(
            "bajar bajen subir suban reducir aumentar mejorar mejoren arreglar arreglen construir construyan \
             prohibir eliminar quitar cerrar cierren acabar parar basta dejar dejen ampliar proteger legalizar \
             hacer hagan poner pongan dar faltan sobran quiero queremos mejor mejores peor bueno buena buen malo mala mal caro \
             cara caros alto alta altos bajo baja bajos terrible horrible",
        ),
        vague: WordList::new(
            "problema problemas tema temas asunto cosa cosas situación gente personas falta forma manera vez día \
             días año años tiempo parte lugar vida importante mayor principal gran creo preocupa",
        ),
    }
}

fn pt() -> Lexicon {
    Lexicon {
        code: "pt",
        articles: WordList::new("o a os as um uma uns umas"),
        noun_markers: WordList::new(
            "de da do das dos em na no nas nos com por pela pelo sobre contra entre meu minha seu sua nosso nossa \
             este esta esse essa mais menos muito muita muitos muitas há",
        ),
        joiners: WordList::new("de da do das dos em e"),
        auxiliaries: WordList::new("é são foi ser está estão estou tem têm tenho deve devem pode precisa precisamos"),
        conjunctions: WordList::new("e mas"),
        negations: WordList::new("não nem nunca jamais ninguém nada nenhum nenhuma sem"),
        other_grammar: WordList::new(
            "eu me nós se você ele ela eles que quem qual como quando onde porque para ou já tão também tudo todo \
             toda todos cada outro algo aqui agora sempre favor até",
        ),
        stances: WordList::new(
            "baixar reduzir aumentar melhorar consertar construir proibir acabar parar fechar proteger legalizar \
             fazer dar quero melhor melhores pior bom boa mau ruim caro cara alto alta baixo baixa péssimo",
        ),
        vague: WordList::new(
            "problema problemas tema assunto questão coisa coisas situação gente pessoas falta forma vez dia ano \
             anos tempo parte lugar vida importante maior principal acho preocupa",
        ),
    }
}

fn fr() -> Lexicon {
    Lexicon {
        code: "fr",
        articles: WordList::new("le la les l un une des"),
        noun_markers: WordList::new(
            "de d du au aux en dans sur avec par contre entre mon ma mes son sa ses notre nos votre vos leur leurs \
             ce cet cette ces plus moins trop assez beaucoup",
        ),
        joiners: WordList::new("de d du des à en et"),
        auxiliaries: WordList::new(
            "est sont était être suis a ont ai avons avoir faut faudrait doit doivent devrait peut peuvent",
        ),
        conjunctions: WordList::new("et mais"),
        negations: WordList::new("ne n non pas ni jamais aucun aucune rien sans"),
        other_grammar: WordList::new(
            "je j me m nous vous il ils elle elles on se s c y qui que qu quel quelle quoi comme quand où parce car \
             pour ou si très aussi tout toute tous toutes chaque autre autres ici maintenant toujours ça cela",
        ),
        stances: WordList::new(
            "baisser réduire augmenter améliorer réparer construire interdire supprimer arrêter arrêtez stop fermer \
             protéger légaliser faire mettre donner veux voulons meilleur meilleure mieux pire bon bonne bien \
             mauvais mal cher chers chère élevé élevés nul",
        ),
        vague: WordList::new(
            "problème problèmes sujet question chose choses situation gens personnes manque façon fois jour an ans \
             temps partie vie important principal grand pense inquiète",
        ),
    }
}

fn de() -> Lexicon {
    Lexicon {
        code: "de",
        articles: WordList::new("der die das den dem des ein eine einen einem einer"),
        noun_markers: WordList::new(
            "in im an am auf aus bei beim mit nach von vom für gegen über um zum zur mein meine unser unsere ihre \
             dieser diese mehr weniger viel viele wenig wenige genug",
        ),
        joiners: WordList::new("von für in im und"),
        auxiliaries: WordList::new(
            "ist sind war sein bin hat haben habe wird werden muss müssen soll sollen sollte sollten kann können \
             brauchen braucht gibt",
        ),
        conjunctions: WordList::new("und aber"),
        negations: WordList::new("nicht nie niemals niemand nichts kein keine keinen keiner ohne nein"),
        other_grammar: WordList::new(
            "ich mir mich wir uns sie er es man sich was wer wie wo wenn weil dass oder als zu so sehr auch nur \
             noch schon alle alles jeder andere hier jetzt immer bitte endlich",
        ),
        stances: WordList::new(
            "senken erhöhen verbessern reparieren bauen ausbauen verbieten abschaffen stoppen schließen schützen \
             legalisieren machen will wollen besser bessere gut gute schlecht schlechte teuer hoch hohe niedrig",
        ),
        vague: WordList::new(
            "problem probleme thema frage sache dinge situation leute menschen mangel art mal tag jahr jahre zeit \
             teil leben wichtig wichtigste größte denke finde sorgen",
        ),
    }
}
