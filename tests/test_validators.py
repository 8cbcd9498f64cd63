"""The quicker imports rest on a detail of pydantic, which these tests would see change."""

import pydantic
import pytest

from findwell.validators import built_on_first_use


def test_a_model_is_built_at_its_first_use_and_still_validates():
    with built_on_first_use():

        class Late(pydantic.BaseModel):
            number: int

    class Prompt(pydantic.BaseModel):
        number: int

    assert Prompt.__pydantic_complete__ and not Late.__pydantic_complete__
    assert Late(number="3").number == 3
    with pytest.raises(pydantic.ValidationError):
        Late(number="three")
