"""What the telephone says in its own name."""

from dataclasses import dataclass

from copydesk_plugins.telephone.settings import Language


@dataclass(frozen=True, kw_only=True)
class Prompts:
    language: str
    """In English, for the agent."""
    pin: str
    wrong_pin: str
    locked: str
    unavailable: str
    greeting: str
    still_there: str
    goodbye: str
    failure: str
    waits: str
    changes: str
    files: str
    code: str


PROMPTS: dict[Language, Prompts] = {
    "en": Prompts(
        language="English",
        pin="Please enter your PIN.",
        wrong_pin="That PIN is wrong. Please try again.",
        locked="There were too many wrong PINs. Please call again later.",
        unavailable="This line is not available.",
        greeting="Hello. How can I help?",
        still_there="Are you still there?",
        goodbye="Goodbye.",
        failure="Sorry, something went wrong.",
        waits="That needs approval in the backoffice. Please stay on the line.",
        changes="You can review the changes in the backoffice.",
        files="There is a file for you in the backoffice.",
        code="I am leaving out some code.",
    ),
    "it": Prompts(
        language="Italian",
        pin="Inserisci il PIN.",
        wrong_pin="Il PIN è errato. Riprova.",
        locked="Troppi PIN errati. Richiama più tardi.",
        unavailable="Questa linea non è disponibile.",
        greeting="Buongiorno. Come posso aiutarti?",
        still_there="Sei ancora in linea?",
        goodbye="Arrivederci.",
        failure="Mi dispiace, qualcosa è andato storto.",
        waits="Serve un'approvazione nel backoffice. Resta in linea.",
        changes="Puoi rivedere le modifiche nel backoffice.",
        files="C'è un file per te nel backoffice.",
        code="Tralascio del codice.",
    ),
    "fr": Prompts(
        language="French",
        pin="Veuillez saisir votre code.",
        wrong_pin="Ce code est incorrect. Veuillez réessayer.",
        locked="Trop de codes incorrects. Veuillez rappeler plus tard.",
        unavailable="Cette ligne n'est pas disponible.",
        greeting="Bonjour. Comment puis-je vous aider ?",
        still_there="Êtes-vous toujours là ?",
        goodbye="Au revoir.",
        failure="Désolé, une erreur s'est produite.",
        waits="Cela doit être approuvé dans le back-office. Veuillez rester en ligne.",
        changes="Vous pouvez relire les modifications dans le back-office.",
        files="Un fichier vous attend dans le back-office.",
        code="Je passe un extrait de code.",
    ),
    "es": Prompts(
        language="Spanish",
        pin="Introduzca su PIN.",
        wrong_pin="El PIN es incorrecto. Inténtelo de nuevo.",
        locked="Demasiados intentos fallidos. Vuelva a llamar más tarde.",
        unavailable="Esta línea no está disponible.",
        greeting="Hola. ¿En qué puedo ayudarle?",
        still_there="¿Sigue ahí?",
        goodbye="Adiós.",
        failure="Lo siento, algo ha salido mal.",
        waits="Hay que aprobarlo en el panel de administración. No cuelgue.",
        changes="Puede revisar los cambios en el panel de administración.",
        files="Tiene un archivo en el panel de administración.",
        code="Omito un fragmento de código.",
    ),
    "de": Prompts(
        language="German",
        pin="Bitte geben Sie Ihre PIN ein.",
        wrong_pin="Die PIN ist falsch. Bitte versuchen Sie es noch einmal.",
        locked="Es gab zu viele Fehlversuche. Bitte rufen Sie später wieder an.",
        unavailable="Dieser Anschluss ist nicht verfügbar.",
        greeting="Guten Tag. Wie kann ich helfen?",
        still_there="Sind Sie noch da?",
        goodbye="Auf Wiederhören.",
        failure="Leider ist etwas schiefgegangen.",
        waits="Das muss im Backoffice freigegeben werden. Bitte bleiben Sie am Apparat.",
        changes="Sie können die Änderungen im Backoffice prüfen.",
        files="Im Backoffice liegt eine Datei für Sie.",
        code="Den Programmcode lasse ich aus.",
    ),
    "ru": Prompts(
        language="Russian",
        pin="Введите пин-код.",
        wrong_pin="Неверный пин-код. Попробуйте ещё раз.",
        locked="Слишком много неверных попыток. Перезвоните позже.",
        unavailable="Эта линия недоступна.",
        greeting="Здравствуйте. Чем могу помочь?",
        still_there="Вы ещё здесь?",
        goodbye="До свидания.",
        failure="Извините, что-то пошло не так.",
        waits="Это нужно подтвердить в панели управления. Оставайтесь на линии.",
        changes="Изменения можно проверить в панели управления.",
        files="В панели управления для вас есть файл.",
        code="Программный код я пропускаю.",
    ),
}
