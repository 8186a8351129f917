"""Function words that say nothing about a text's subject. A language with no list relies on IDF alone."""

STOP_WORDS = {
    "en": """
        a about above after again against all also am an and any are aren't as at be because been before
        being below between both but by can can't could couldn't did didn't do does doesn't doing don't down
        during each few for from further had hadn't has hasn't have haven't having he her here hers herself
        him himself his how i if in into is isn't it its itself just let's me more most my myself no nor not
        of off on once only or other our ours ourselves out over own same shall she should shouldn't so some
        such than that the their theirs them themselves then there these they this those through to too
        under until up us very was wasn't we were weren't what when where which while who whom whose why
        will with won't would wouldn't you your yours yourself yourselves
    """,
    "de": """
        aber alle als also am an auch auf aus bei bin bis bist da damit dann das dass dein deine dem den
        denn der des dich die dies diese diesem diesen dieser dieses dir doch du durch ein eine einem einen
        einer eines er es euch für habe haben hast hat hatte hatten ich ihm ihn ihnen ihr ihre im in ins ist
        kann kein keine man mein meine meinem meinen meiner mich mir mit muss nach nicht noch nur ob oder
        sehr sein seine sich sie sind so soll über um und uns unser unsere vom von vor wann war waren warum
        was weil welche welcher welches wem wen wenn wer werden wie wir wird wo wurde zu zum zur
    """,
    "fr": """
        à ai as au aux avait avec avez avons c ce ces cet cette comment d dans de des du elle elles en es
        est et était être eu il ils j je l la le les leur leurs lui m ma mais me mes moi mon n ne nos notre
        nous on ont ou par pas pour pourquoi qu quand que quel quelle quelles quels qui quoi s sa se ses si
        son sont suis sur t ta te tes toi ton tu un une vos votre vous y
    """,
    "es": """
        a al como con cuál cuando de del donde el ella ellas ellos en era es esa ese eso esta están este
        esto fue ha han hay he la las le les lo los más me mi mis muy ni no nos nosotros o para pero por
        porque que quien se ser si sin sobre son soy su sus te tu tus un una unas unos y ya yo
    """,
    "it": """
        a ad ai al alla alle anche c che chi ci come con cosa d da dal dalla degli dei del dell della delle
        di dove e era gli ha hanno ho i il in io l la le lei lo loro lui ma mi mia mio ne nel nella noi non
        o per perché più quale quando quella quello questa questo se si sono su sua sul sulla suo ti tu un
        una uno voi
    """,
    "pt": """
        a ao aos as com como da das de do dos e ela elas ele eles em era essa esse esta este eu foi há isso
        já mais mas me meu minha muito na não nas no nos o onde os ou para pela pelo por porque qual quando
        que quem se sem ser seu sua tem tu um uma você
    """,
    "nl": """
        aan al als ben bij dan dat de deze die dit door een en er haar had heb hebben heeft hem het hij hoe
        hun ik in is je jij kan maar me met mij mijn naar niet nog of om ons ook op te tot u uit van voor
        waar waarom wanneer was wat we welke werd wie wij wordt ze zich zij zijn zo
    """,
    "sv": """
        att av de dem den det din du där efter eller en ett från för hade han har hon hur här i inte jag kan
        man med men mig min mitt när och om oss på sig sin ska som så till vad var vem vi är
    """,
    "da": """
        af at de dem den der det din du efter eller en er et for fra han har havde hun hvad hvem hvor
        hvordan hvornår i ikke jeg kan man med men mig min mit og om os på sig sin skal som så til var vi
    """,
    "no": """
        at av de dem den der det din du eller en er et etter for fra hadde han har hun hva hvem hvor hvordan
        i ikke jeg kan man med meg men min mitt når og om oss på seg sin skal som så til var vi å
    """,
    "pl": """
        a ale bo by był była było co czy dla do gdzie go i ich ja jak jego jej jest jestem już kiedy kto
        który ma mi mnie moja moje mój my na nie o od on ona oni po przez się są ta tak ten to ty w z za że
    """,
    "ru": """
        а без бы был была были было быть в во вы где да для до его ее если есть же за и из или им их к как
        какой когда кто ли меня мне мой моя мы на нас не нет но о об он она они оно от по почему при с со
        так там те то ты у уже что это этот я
    """,
}
