"""Function words of common languages.

Published lists also drop words that decide where mail is filed ("bill", "interest", "system").
"""

_BY_LANGUAGE = {
    "en": """a about above after again all already also although always am an and another any anyone anything are
        aren around as at be because been before being below between both but by can cannot could couldn did didn do
        does doesn doing don done down during each either else even ever every few for from further get got had has
        hasn have haven having he her here hers him himself his how however if in into is isn it its itself just let
        like ll many may me might more most much must my myself never no nor not now of off on once one only onto or
        other others our ours out over own per please quite rather re really same see shall she should since so some
        someone something still such than thank thanks that the their them themselves then there these they this
        those though through thus to too under until up upon us ve very via was wasn we well were what when where
        whether which while who whom whose why will with within without won would wouldn yet you your yours yourself
        hi hello dear regards fw fwd cc http https www com""",
    "de": """aber alle als auch auf aus bei bis bitte da dann das dass dem den der des dich die dies diese dieser dir
        du durch ein eine einem einen einer eines er es für haben habe hier ich ihnen ihr ihre ihren im ist kann
        können mich mir nach nicht noch nur ob oder schon sehr sein sich sie sind über um und uns unser unsere vom von
        vor wenn werden wie wir wird wurde zu zum zur aw wg""",
    "es": """al algo como con cual cuando de del desde donde el ella en entre es esa ese eso esta está este esto ha
        hay las le les lo los más mi muy nos para pero por porque que qué se si sí sobre su sus también te tengo
        tiene todo tu un una uno ya yo hola gracias""",
    "fr": """au aux avec avez ce ces cette dans elle est et été être il ils je la leur mais mes mon ne nous notre ont
        ou où pas pour qu qui sa ses sont sur tout une vos votre vous bonjour merci""",
    "it": "alla anche che ci dei della delle di gli ho nel nella non più questa questo sono",
    "nl": "aan bij dat deze dit een heeft het ik maar naar niet nog ook op uw voor wij zijn",
    "pt": "ao às com das dos em foi mais na não os pela pelo seu sua uma você",
    "ru": "без бы был вам вас во вы да для до его если же за из или как мы на не но он она от по при так то что это",
}

STOP_WORDS = frozenset(word for words in _BY_LANGUAGE.values() for word in words.split())
