"""Settings of a chatbot's training."""

from pydantic import Field

from duolect.settings import Settings


class ChatSettings(Settings):
    context: int = Field(2, ge=0, le=20)  # earlier turns that the network reads
    max_words: int = Field(200, ge=1, le=2000)  # an exchange with a longer reply is dropped
    min_word_count: int = Field(1, ge=1)  # and so is one whose reply holds a rarer word
    specificity: float = Field(1.0, ge=0, le=1)  # against replies that would follow any prompt
    reasoning: float = Field(
        1.0, ge=0, le=100
    )  # scales the training of memory and graph; 0 is none
