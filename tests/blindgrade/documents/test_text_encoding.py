import pytest

from blindgrade.documents.text_encoding import decode_text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Отчёт о продажах за третий квартал\nВыручка выросла на двенадцать процентов", "cp1251"),
        ("商品名,数量,備考\nりんご,12,青森県から入荷しました\nみかん,30,売り切れです", "cp932"),
        ("产品,数量,备注\n苹果,12,这是我们今年的销售报告\n橘子,30,已经卖完了", "gbk"),
        ("Größe;Menge\nÄpfel;12 €\n“Crème brûlée” — déjà vu", "cp1252"),
        ("Total: £12 ———————— paid ••••••", "cp1252"),
    ],
)
def test_text_in_a_windows_code_page_is_read_as_written(text, encoding):
    assert decode_text(text.encode(encoding)) == text
