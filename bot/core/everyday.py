"""Words that anyone might say, which therefore tell no message from another."""

import re

_ENGLISH = """
a about above actually after afternoon again against ago agree ah all almost alone along already
alright also although always am amazing an and anniversary another answer any anybody anymore anyone
anything anyway anyways appreciate appreciated are aren arent around as ask asked asking at away
awesome b back bad be beautiful because bed been before being believe belated best better between
big birthday bit both brb bro btw busy but buddy by bye c came can cannot cant care chat cheers
christmas come comes coming congrats congratulations cool could couldn couldnt course cya d day days
dear definitely did didn didnt different dinner do does doesn doesnt doing don done dont down dreams
dude during each early easter easy eat either else end enjoy enough error even evening ever every
everybody everyone everything exactly explain fair family far feel feeling feels few figure figured
finally find fine first fix fixed folks for forward found friday friend friends from fun funny game
games gave get gets getting gg give glad gm gn go god goes going gone gonna good goodbye goodnight
got gotta great guess guy guys had haha hahaha half halloween happen happened happening happens
happy hard has hasn hate have haven havent having he hear heard hello help helped helpful helping
helps her here hey hi him his hmm holiday holidays home honestly hope hopefully hour hours how i
idea ideas idk if ill im imo in instead into is isn isnt issue issues it its ive joined just k keep
kind kinda knew know knows last late later least leave left less let lets life like little ll lmao
lol long look looked looking looks loss lot lots love loved lovely luck lunch m made make makes
making man many mate matter may maybe me mean means meant meet merry might mind mine minute minutes
miss moment monday more morning most much must my myself need needed needs never new next nice night
no nobody nope not nothing now np of off oh ok okay old omg on once one ones only or other others
our out over own people perfect perhaps play played playing please pls plz point possible pretty
probably problem problems put question questions quick quite rather re ready real really remember
rest right s safe said same saturday saw say saying says second see seem seems seen sense server she
should shouldn since sleep so solve solved some somebody someone something sometimes somewhere soon
sorry sort sounds start started stay still stop stuff such suggestions sunday sure sweet t take
taking talk talking tbh tell than thank thanks thanksgiving that thats the their them then there
theres these they thing things think thinking this those though thought through thursday thx till
time times tired to today together told tomorrow tonight too took totally tried trouble true try
trying tuesday two ty u um understand until up ur us use used using ve very wait waiting wanna want
wanted wants was wasn way we wednesday week weekend welcome well went were what whatever whats when
where whether which while who whole why will wish wishes wishing with without won wonder wonderful
wondering wont work worked working works worries worry would wouldn wow wp wrong ya yall yay yea
yeah year years yep yes yesterday yet yo you your youre yours yourself yup
"""

_CHINESE = """
的地得了着过是在有没不也都就还又再才很太真挺最更好吗呢吧啊呀哦噢喔嗯啦嘛哈呵嘿嘻哇哎唉额呃哟咯
我你您他她它们咱这那哪谁啥什么怎样为何个些一二两几点儿里上下前后来去回到走出起说问想要会能可以
知道看见听觉睡吃饭做干给让把被和跟与对但而且因所如果然已经正刚现今明昨天早晚午夜年候时等先
大家各位人事多少谢请帮忙麻烦抱歉关系意思题办法应该行
新快乐祝生日节春圣诞元旦恭喜欢迎安万身体健康幸福顺利平心开愿成辛苦
"""

_FILE_NAMES = "gif image img jpeg jpg mov mp4 photo png pxl screenshot spoiler unknown video webp"

EVERYDAY = frozenset(
    word.encode() for word in (*_ENGLISH.split(), *_FILE_NAMES.split(), *"".join(_CHINESE.split()))
)

# Whoever adds one of these to an advert is probably warning of it. Words are one space apart.
WARNING = re.compile(
    r"\b(?:beware|careful|fake|hacked|phishing|scam\w*|spam\w*|warning"
    r"|(?:don t|dont|not|never) (?:click|open|fall|trust)"
    r"|骗|诈|盗 号|假 的|小 心|(?:别|勿|不 要) [点信])\b"
)
